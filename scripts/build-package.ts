import { join } from 'node:path'
import type { Plugin } from 'esbuild'
import { bundleModules, findPaths, ROOT, WORKER_ENTRY_PATTERNS } from './bundle-modules.ts'

const ENTRIES = ['packages/cli/main.ts', 'packages/local/index.ts', 'packages/api/client/index.ts']

// These come as hundreds of small files, which Node would load one by one in each process and thread.
const INLINED = /^(es-toolkit|zod|cborg)(\/|$)/

const externalPackagesPlugin: Plugin = {
  name: 'installed-packages',
  setup(builder) {
    builder.onResolve({ filter: /^[^.]/ }, ({ path, kind }) =>
      kind === 'entry-point' || INLINED.test(path) ? undefined : { path, external: true },
    )
  },
}

/** Writes the command, the library and the client under dist/. They share their code, and load it as they need it. */
export async function buildPackage(): Promise<void> {
  const workerEntries = await Promise.all(
    Object.values(WORKER_ENTRY_PATTERNS).map((pattern) => findPaths('packages', pattern)),
  )
  await bundleModules({
    home: ROOT,
    outdir: join(ROOT, 'dist/code'),
    exposed: [...ENTRIES, ...workerEntries.flat()],
    platform: 'node',
    target: 'node26',
    splitting: true,
    plugins: [externalPackagesPlugin],
  })
}
