import { Command } from 'commander'
import { loadModelSettings } from '../model-settings.ts'
import { portOption } from '../number-options.ts'
import { waitForShutdownSignal } from '../signals.ts'

type Options = { port: number; host: string }

export const endpointCommand = new Command('endpoint')
  .description("Serve the large models by SageMaker's container protocol")
  .addOption(portOption)
  .option('--host <address>', 'the address to listen on; calls carry no key, so keep it private', '127.0.0.1')
  .action(serveEncoders)

async function serveEncoders({ port, host }: Options): Promise<void> {
  const [{ createLocalEncoders }, { startEndpoint, warmUp }] = await Promise.all([
    import('../../models/encoders.ts'),
    import('../../models/endpoint/server.ts'),
  ])
  const encoders = createLocalEncoders(await loadModelSettings())
  let ready = false
  const endpoint = await startEndpoint(encoders, {
    port,
    host,
    isReady: () => ready,
    onCall: (record) => console.error(JSON.stringify({ time: new Date(), ...record })),
  })
  const stopped = waitForShutdownSignal()
  try {
    console.error('Loading the text models, which a first run downloads.')
    await Promise.race([
      stopped,
      warmUp(encoders).then(() => {
        ready = true
        console.log(`The encoders are listening on ${endpoint.url}`)
      }),
    ])
    await stopped
  } finally {
    await endpoint.close()
    await encoders.close()
  }
}
