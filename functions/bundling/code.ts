import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { BuildOptions } from 'esbuild'
import { bundleModules } from '../../scripts/bundle-modules.ts'
import type { BundleName } from './contents.ts'

// Libraries in CommonJS expect these.
const COMMON_JS_BANNER = `import { createRequire as bundleRequire } from 'node:module'
const require = bundleRequire(import.meta.url), __dirname = import.meta.dirname, __filename = import.meta.filename;`

const LAMBDA_OPTIONS: BuildOptions = {
  platform: 'node',
  target: 'node26',
  // The SDK's CommonJS build can't be tree-shaken.
  mainFields: ['module', 'main'],
  external: ['sharp'],
  banner: { js: COMMON_JS_BANNER },
  // Lazy imports stay out of the cold start.
  splitting: true,
}

const WORKERD_OPTIONS: BuildOptions = {
  platform: 'browser',
  conditions: ['workerd', 'worker'],
  external: ['node:*', './ort.wasm'],
  define: { 'import.meta.url': '"file:///bundle/index.js"' },
}

/** Writes index.js and its chunks at the bundle's root, and a file that starts each script where the code looks for it. */
export async function bundleCode(name: BundleName, scripts: readonly string[], outdir: string): Promise<void> {
  await bundleModules({
    ...(name === 'workerd' ? WORKERD_OPTIONS : LAMBDA_OPTIONS),
    home: outdir,
    outdir,
    entryPoints: [{ in: `functions/${name}.ts`, out: 'index' }],
    exposed: scripts,
    // Names stay, for the stack frames in the log.
    minifySyntax: true,
    minifyWhitespace: true,
  })
  await writeFile(join(outdir, 'package.json'), '{ "type": "module" }\n')
}
