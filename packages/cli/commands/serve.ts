import { Command } from 'commander'
import { portOption } from '../number-options.ts'
import { print, showProgress } from '../output.ts'
import { waitForShutdownSignal } from '../signals.ts'

type Options = { port: number; host: string }

export const serveCommand = new Command('serve')
  .description('Serve the API and the web page')
  .addOption(portOption)
  .option('--host <address>', 'the address to listen on; any but loopback needs keys', '127.0.0.1')
  .action(serve)

async function serve(options: Options): Promise<void> {
  const [{ createLocalEngine }, { startServer }, { createJsonLog }, { warmUp }] = await Promise.all([
    import('../../local/engine.ts'),
    import('../../local/server/server.ts'),
    import('../../service/log.ts'),
    import('../../models/endpoint/server.ts'),
  ])
  const stopped = waitForShutdownSignal()
  // Only download progress is shown. Indexing progress is reported to the client.
  const local = await createLocalEngine(
    {},
    { onProgress: (progress) => progress.unit === 'bytes' && showProgress(progress) },
  )
  try {
    const server = await startServer(local, { ...options, log: createJsonLog(console.error) })
    print(`pinpage is listening on ${server.url}`)
    if (server.needsKey) print('Calls need a key. Make one with: pinpage keys create TENANT')
    // Preloads the models for the first question. If this fails, that question reports the error.
    if (!local.settings.endpoint) warmUp(local.engine.encoders).catch(() => undefined)
    await stopped
    await server.close()
  } finally {
    await local.close()
  }
  // A job still running after the drain timeout would restart the engine's workers. It resumes at the next start.
  process.exit(0)
}
