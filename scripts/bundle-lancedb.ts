import { join } from 'node:path'
import { build, type Plugin } from 'esbuild'

const ENTRY_PATH = join(import.meta.dirname, '../packages/search/lancedb.ts')
const OUTPUT_NAME = 'lancedb.js'

/**
 * Writes LanceDB's JavaScript to one file in `outdir`, if the bundle imports it. It is CommonJS and needs `require`,
 * which the shared chunks can't define, since a browser loads some of them.
 */
export function createLanceDbPlugin(outdir: string): Plugin {
  return {
    name: 'lancedb',
    setup(builder) {
      let isImported = false
      builder.onResolve({ filter: /^\.\/lancedb\.ts$/ }, () => {
        isImported = true
        return { path: `./${OUTPUT_NAME}`, external: true }
      })
      builder.onEnd(async () => void (isImported && (await bundleLanceDb(join(outdir, OUTPUT_NAME)))))
    },
  }
}

async function bundleLanceDb(outfile: string): Promise<void> {
  await build({
    entryPoints: [ENTRY_PATH],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node26',
    // The native binaries, and the libraries of embedding functions that this package doesn't use.
    external: ['@lancedb/lancedb-*', '*.node', '*.wasi.cjs', 'openai', '@huggingface/transformers'],
    banner: { js: "import { createRequire } from 'node:module'\nconst require = createRequire(import.meta.url)" },
    minifyWhitespace: true,
    logLevel: 'error',
  })
}
