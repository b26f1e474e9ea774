// Installs and builds whatever is missing or out of date, so that `npm start` and `npm test` work in a new clone.
import { execSync } from 'node:child_process'
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'

const EXIT_ERROR = 2
const getModifiedTime = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0

function runCommand(message: string, command: string): void {
  console.error(message)
  try {
    execSync(command, { stdio: ['ignore', 2, 2] })
  } catch {
    process.exit(EXIT_ERROR)
  }
}

if (getModifiedTime('package-lock.json') > getModifiedTime('node_modules/.package-lock.json')) {
  // No dependency needs its install script, and ONNX Runtime's would fetch CUDA.
  runCommand('Installing packages…', 'npm ci --include=dev --ignore-scripts --no-audit --no-fund')
}
const buildTime = getModifiedTime('dist/web-assets/index.html')
if (
  readdirSync('packages', { recursive: true, encoding: 'utf8' }).some(
    (name) => getModifiedTime(join('packages', name)) > buildTime,
  )
) {
  runCommand('Building…', 'node scripts/build.ts')
}
