import { readdir } from 'node:fs/promises'
import { join, relative } from 'node:path'
import { convertV4MiniflareOptions, Miniflare } from 'miniflare'

/** Runs a bundle in workerd on loopback. Each of its files is a module, which the code can also read under /bundle. */
export async function startWorkerd(directory: string, bindings: Record<string, string | undefined>) {
  const entries = await readdir(directory, { recursive: true, withFileTypes: true })
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name))
  const assets = files.filter((path) => relative(directory, path) !== 'index.js')
  const workerd = new Miniflare(
    convertV4MiniflareOptions({
      host: '127.0.0.1',
      cf: false,
      telemetry: { enabled: false },
      // The request log is dropped, and errors are printed.
      handleStructuredLogs({ level, message }) {
        if (level === 'error') console.error(message)
      },
      compatibilityDate: '2026-04-01',
      compatibilityFlags: ['nodejs_compat'],
      modulesRoot: directory,
      modules: [
        { type: 'ESModule', path: join(directory, 'index.js') },
        ...assets.map((path) => ({
          type: path.endsWith('.wasm') ? ('CompiledWasm' as const) : ('Data' as const),
          path,
        })),
      ],
      bindings: JSON.parse(JSON.stringify(bindings)),
    }),
  )
  const stop = () => workerd.dispose()
  const url = await workerd.ready.catch((error) => stop().finally(() => Promise.reject(error)))
  return { url: url!.origin, stop }
}
