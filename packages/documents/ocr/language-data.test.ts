import { once } from 'node:events'
import { readdir } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createTemporaryDirectory } from '../../core/testing/temporary-directory.ts'
import { getLanguageData } from './language-data.ts'

test('an installed language is not downloaded', async () => {
  const directory = await createTemporaryDirectory()
  expect(await getLanguageData('eng', directory)).toContain('@tesseract.js-data')
  expect(await readdir(directory)).toEqual([])
})

test('names the package for a language that the registry lacks, and leaves no file', async () => {
  await using registry = createServer((_, response) => response.writeHead(404).end('{}')).listen(0, '127.0.0.1')
  await once(registry, 'listening')
  vi.stubEnv('npm_config_registry', `http://127.0.0.1:${(registry.address() as AddressInfo).port}`)
  onTestFinished(() => void vi.unstubAllEnvs())
  const directory = await createTemporaryDirectory()
  await expect(getLanguageData('yid', directory)).rejects.toThrow('npm install @tesseract.js-data/yid')
  expect(await readdir(directory)).toEqual([])
})
