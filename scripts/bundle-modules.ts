import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join, relative, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type BuildOptions, build, type Plugin } from 'esbuild'
import { createLanceDbPlugin } from './bundle-lancedb.ts'

export const ROOT = fileURLToPath(new URL('..', import.meta.url))

/** The modules under packages/ that are started as processes or threads, and so are found by their paths. */
export const WORKER_ENTRY_PATTERNS = {
  models: /^models\/process\/child\.ts$/,
  documents: /^documents\/(?!testing|node_modules).*worker\.ts$/,
}

export type BundleOptions = Omit<BuildOptions, 'entryPoints'> & {
  /** The directory that corresponds to the repository root at run time. */
  home: string
  /** The flat output directory for all the code. */
  outdir: string
  entryPoints?: { in: string; out: string }[]
  /** Modules that must also be reachable by path: `packages/a/b.ts` as `dist/a/b.js` under `home`. */
  exposed: readonly string[]
}

export async function bundleModules(bundleOptions: BundleOptions): Promise<void> {
  const { home, outdir, entryPoints = [], exposed, plugins = [], ...options } = bundleOptions
  const exposedEntries = exposed.map((source) => ({
    in: source,
    out: source.replace(/\.ts$/, '').replaceAll('/', '-'),
  }))
  await build({
    ...options,
    absWorkingDir: ROOT,
    entryPoints: [...entryPoints, ...exposedEntries],
    outdir,
    bundle: true,
    format: 'esm',
    plugins: [
      keepModuleUrls((source) => getRelativeUrl(outdir, join(home, getBuiltPath(source)))),
      englishZodPlugin,
      createLanceDbPlugin(outdir),
      ...plugins,
    ],
    logLevel: 'error',
  })
  for (const entry of exposedEntries) {
    const path = join(home, getBuiltPath(entry.in))
    const [hashbang = ''] = /^#!.*\n/.exec(await readFile(join(ROOT, entry.in), 'utf8')) ?? []
    const code = `${hashbang}export * from '${getRelativeUrl(dirname(path), join(outdir, entry.out))}.js'\n`
    await mkdir(dirname(path), { recursive: true })
    await writeFile(path, code, { mode: hashbang ? 0o755 : 0o644 })
  }
}

/** Lists the files under `directory` whose relative paths match `pattern`. Results are relative to the repository root. */
export async function findPaths(directory: string, pattern: RegExp): Promise<string[]> {
  const names = (await readdir(join(ROOT, directory), { recursive: true })).map((name) => name.replaceAll(sep, '/'))
  return names
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => `${directory}/${name}`)
}

/** Each module sees the URL of its own path under dist/, so that it finds its assets and scripts from there. */
function keepModuleUrls(getUrl: (source: string) => string): Plugin {
  return {
    name: 'keep-module-urls',
    setup(builder) {
      builder.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
        const source = relative(ROOT, path).replaceAll(sep, '/')
        if (!source.startsWith('packages/')) return undefined
        const url = `new URL('${getUrl(source)}', import.meta.url).href`
        return { loader: 'ts', contents: (await readFile(path, 'utf8')).replaceAll('import.meta.url', url) }
      })
    },
  }
}

/** `z` holds every translation of its messages, which would be a third of a small function's code. */
const englishZodPlugin: Plugin = {
  name: 'english-zod',
  setup(builder) {
    const contents = "export { default as en } from './en.js'"
    builder.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents }))
  },
}

function getBuiltPath(source: string): string {
  return source.replace(/^packages\//, 'dist/').replace(/\.ts$/, '.js')
}

function getRelativeUrl(directory: string, path: string): string {
  return relative(directory, path).replaceAll(sep, '/')
}
