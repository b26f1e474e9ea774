import { mkdir, truncate, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../../packages/core/testing/temporary-directory.ts'
import { checkLambdaSize, MAX_LAMBDA_BYTES } from './check-lambda-size.ts'

test("accepts a bundle at Lambda's size limit, and rejects one more byte", async () => {
  const directory = await createTemporaryDirectory()
  const binaryPath = join(directory, 'node_modules/binary.node')
  await mkdir(join(directory, 'node_modules'))
  await writeFile(binaryPath, '')
  await truncate(binaryPath, MAX_LAMBDA_BYTES)
  await expect(checkLambdaSize(directory)).resolves.toBeUndefined()
  await writeFile(join(directory, 'index.mjs'), ';')
  await expect(checkLambdaSize(directory)).rejects.toThrow(`received ${MAX_LAMBDA_BYTES + 1}`)
})
