import { build } from 'esbuild'
import { ROOT } from './bundle-modules.ts'

/** Writes the web page as a flat directory: index.html, and the files that it asks for under `assets/`. */
export async function buildWeb(outdir: string): Promise<void> {
  await build({
    absWorkingDir: ROOT,
    entryPoints: [
      { in: 'packages/web/app.ts', out: 'app' },
      { in: 'packages/web/app.css', out: 'app' },
      { in: 'packages/web/index.html', out: 'index' },
      { in: 'packages/web/icon.svg', out: 'icon' },
      { in: 'samples/agreement.pdf', out: 'sample' },
    ],
    loader: { '.html': 'copy', '.svg': 'copy', '.pdf': 'copy' },
    // The default build needs Node's `Buffer`.
    alias: { 'csv-stringify/sync': 'csv-stringify/browser/esm/sync' },
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox125', 'safari17.5'],
    logLevel: 'warning',
  })
}
