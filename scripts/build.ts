// Writes dist/: the package's code, its types and the web page.
import { execFileSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { buildPackage } from './build-package.ts'
import { buildWeb } from './build-web.ts'
import { ROOT } from './bundle-modules.ts'

process.chdir(ROOT)
rmSync('dist', { recursive: true, force: true })
await buildPackage()
// Standard output belongs to the command that set-up runs before, and to `npm pack --json`.
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.build.json'], {
  stdio: ['ignore', 2, 2],
})
// Last, since set-up.ts uses the page's timestamp to detect a finished build.
await buildWeb('dist/web-assets')
