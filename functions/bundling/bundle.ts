import { execSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { cp, mkdir, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { buildWeb } from '../../scripts/build-web.ts'
import { findPaths, ROOT } from '../../scripts/bundle-modules.ts'
import { checkLambdaSize } from './check-lambda-size.ts'
import { bundleCode } from './code.ts'
import { BUNDLES, type BundleName, type Contents } from './contents.ts'

const WEIGHTS_DIRECTORY = 'packages/heads/weights'
const LINUX_LANCEDB = '@lancedb/lancedb-linux-x64-gnu'
const LINUX_SHARP = ['@img/sharp-linux-x64', '@img/sharp-libvips-linux-x64']

/**
 * Builds a self-contained bundle for Linux on x86-64. The files in `customHeadsDirectory` replace the shipped heads.
 * The previous contents of `outputDirectory` are deleted.
 */
export async function buildBundle(
  name: BundleName,
  outputDirectory: string,
  customHeadsDirectory?: string,
): Promise<void> {
  const { scripts, files = [], heads, webPage, sharp, lanceDb }: Contents = BUNDLES[name]
  await rm(outputDirectory, { recursive: true, force: true })
  await mkdir(outputDirectory, { recursive: true })
  // First, since npm removes extraneous packages.
  if (sharp) await addSharp(outputDirectory)
  if (lanceDb) await addLanceDb(outputDirectory)
  await bundleCode(name, scripts ? await findPaths('packages', scripts) : [], outputDirectory)
  for (const [directory, pattern] of files)
    for (const path of await findPaths(directory, pattern)) await copyIntoBundle(path, outputDirectory)
  if (webPage) await buildWeb(join(outputDirectory, 'dist/web-assets'))
  if (heads) {
    // The page scorers and the readers' adapters are bundled with the encoders.
    const filter = (path: string): boolean => !/(scorer-[^/\\]*\.onnx|\.safetensors)$/.test(path)
    for (const from of [join(ROOT, WEIGHTS_DIRECTORY), customHeadsDirectory]) {
      if (from) await cp(from, join(outputDirectory, WEIGHTS_DIRECTORY), { recursive: true, dereference: true, filter })
    }
    await cp(
      join(ROOT, 'node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm'),
      join(outputDirectory, 'ort.wasm'),
    )
  }
  if (lanceDb) await checkLambdaSize(outputDirectory)
}

function copyIntoBundle(path: string, outputDirectory: string): Promise<void> {
  return cp(join(ROOT, path), join(outputDirectory, path), { recursive: true, dereference: true })
}

async function addSharp(outputDirectory: string): Promise<void> {
  const { version, dependencies } = JSON.parse(await readFile(join(ROOT, 'node_modules/sharp/package.json'), 'utf8'))
  if (LINUX_SHARP.every((name) => existsSync(join(ROOT, 'node_modules', name)))) {
    for (const name of ['sharp', ...Object.keys(dependencies), ...LINUX_SHARP])
      await copyIntoBundle(`node_modules/${name}`, outputDirectory)
    return
  }
  installForLinux(`sharp@${version}`, outputDirectory)
}

async function addLanceDb(outputDirectory: string): Promise<void> {
  if (existsSync(join(ROOT, 'node_modules', LINUX_LANCEDB)))
    return copyIntoBundle(`node_modules/${LINUX_LANCEDB}`, outputDirectory)
  const { optionalDependencies } = JSON.parse(await readFile(join(ROOT, 'package.json'), 'utf8'))
  // npm refuses a direct dependency for another platform unless it is forced.
  installForLinux(`--force ${LINUX_LANCEDB}@${optionalDependencies[LINUX_LANCEDB]}`, outputDirectory)
}

/** On another platform, `node_modules` has only that platform's binaries. */
function installForLinux(packageArguments: string, outputDirectory: string): void {
  const flags = '--prefix . --no-save --no-bin-links --ignore-scripts --os linux --cpu x64 --libc glibc'
  execSync(`npm install ${flags} ${packageArguments}`, { cwd: outputDirectory })
}
