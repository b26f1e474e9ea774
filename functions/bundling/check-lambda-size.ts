import { readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'

/** Lambda's limit for an unzipped function and its layers. */
export const MAX_LAMBDA_BYTES = 250 * 2 ** 20

/** Fails the build, since Lambda would reject the bundle only in the middle of a deployment. */
export async function checkLambdaSize(bundleDirectory: string): Promise<void> {
  let byteCount = 0
  for (const entry of await readdir(bundleDirectory, { recursive: true, withFileTypes: true })) {
    if (entry.isFile()) byteCount += (await stat(join(entry.parentPath, entry.name))).size
  }
  if (byteCount > MAX_LAMBDA_BYTES)
    throw new Error(`${bundleDirectory} must be at most ${MAX_LAMBDA_BYTES} bytes for Lambda, received ${byteCount}.`)
}
