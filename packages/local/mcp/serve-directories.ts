import { Writable } from 'node:stream'
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio'
import type { OnProgress } from '../../core/progress.ts'
import type { WithProvider } from '../../mcp/provider.ts'
import { createMcpServer } from '../../mcp/server.ts'
import { cleanStoreIfDue } from '../clean-store.ts'
import { createLocalEngine } from '../engine.ts'
import type { Settings } from '../settings.ts'
import { createDirectoryProvider } from './directory-provider.ts'
import { resolveRoots } from './served-directories.ts'

type Options = {
  settings: Partial<Settings>
  /** The server stops when it resolves. */
  stopped: Promise<void>
  onError(error: Error): void
}

/** Serves MCP on stdin and stdout until the client closes stdin. */
export async function serveDirectories(
  directories: readonly string[],
  { settings, stopped, onError }: Options,
): Promise<void> {
  const roots = await resolveRoots(directories)
  // A model download belongs to no single call, so every call in progress reports it.
  const listeners = new Set<OnProgress>()
  const { engine, close } = await createLocalEngine(settings, {
    onProgress(progress) {
      for (const listener of listeners) listener(progress)
    },
  })
  // The store may be read-only. If it is unavailable, the first call reports that.
  await cleanStoreIfDue(engine).catch(() => undefined)

  const withProvider: WithProvider = ({ signal, onProgress }, use) => {
    listeners.add(onProgress)
    const provider = createDirectoryProvider({ roots, engine: { ...engine, onProgress }, signal })
    return use(provider).finally(() => listeners.delete(onProgress))
  }
  const transport = new ObservedTransport(process.stdin, reserveStdout())
  const server = serveStdio(() => createMcpServer(withProvider), { transport, onerror: onError })
  await Promise.race([stopped, transport.closed.promise])
  await server.close()
  await close()
}

/** `serveStdio` takes over `onclose`, and reports the end of a connection in no other way. */
class ObservedTransport extends StdioServerTransport {
  readonly closed = Promise.withResolvers<void>()

  override close(): Promise<void> {
    return super.close().finally(this.closed.resolve)
  }
}

/** Returns the only stream to stdout. Anything else, such as a parser thread's `console.log`, then goes to stderr. */
function reserveStdout(): Writable {
  const write = process.stdout.write.bind(process.stdout)
  process.stdout.write = process.stderr.write.bind(process.stderr)
  return new Writable({ write: (chunk, _encoding, callback) => void write(chunk, callback) })
}
