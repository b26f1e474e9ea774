import { readFile, rename } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { encodeUtf8, sha256Hex } from '../../core/bytes.ts'
import { createTemporaryDirectory } from '../../core/testing/temporary-directory.ts'
import { createDirectoryStore } from '../../local/directory-store.ts'
import { startHub } from '../testing/loopback-hub.ts'
import { downloadFile } from './download.ts'

vi.mock('node:fs/promises', async (importOriginal) => {
  const original = await importOriginal<typeof import('node:fs/promises')>()
  return { ...original, rename: vi.fn(original.rename) }
})

function failNextRenames(...codes: string[]) {
  for (const code of codes) vi.mocked(rename).mockRejectedValueOnce(Object.assign(new Error(code), { code }))
}

async function createDownload() {
  const bytes = Buffer.from('weights')
  const hub = await startHub({ 'model.safetensors': bytes }, [])
  const path = join(await createTemporaryDirectory(), 'weights')
  return { url: `${hub.url}/model.safetensors`, path, pin: { size: bytes.length, sha256: await sha256Hex(bytes) } }
}

test('a download waits until a scanner releases the file', async () => {
  const download = await createDownload()
  failNextRenames('EPERM', 'EBUSY')
  await downloadFile(download)
  expect(await readFile(download.path, 'utf8')).toBe('weights')
})

test('a complete download survives a failed rename, and is not transferred again', async () => {
  const download = await createDownload()
  failNextRenames('EIO')
  await expect(downloadFile(download)).rejects.toThrow('EIO')
  const onBytes = vi.fn()
  await downloadFile({ ...download, onBytes })
  expect(await readFile(download.path, 'utf8')).toBe('weights')
  expect(onBytes).not.toHaveBeenCalled()
})

test('a write to the directory store waits until a scanner releases the file', async () => {
  const store = createDirectoryStore(await createTemporaryDirectory())
  failNextRenames('EPERM', 'EBUSY')
  const version = await store.put('key', encodeUtf8('value'))
  expect((await store.get('key'))?.version).toBe(version)
})
