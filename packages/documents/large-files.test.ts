import { readdir } from 'node:fs/promises'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { encodeUtf8, sha256Hex } from '../core/bytes.ts'
import { PinpageError } from '../core/errors.ts'
import { createTemporaryDirectory } from '../core/testing/temporary-directory.ts'
import { DOCUMENT_LIMITS } from './limits.ts'
import { createOpenFileCache } from './open-file-cache.ts'
import { createOpener } from './opener.ts'
import { isTruncated } from './pdf/pdf-content.ts'
import { documentSettings } from './settings.ts'
import { createTestPdf, layOutLines } from './testing/create-pdf.ts'

const opener = createOpener(documentSettings.parse({ workers: 1 }))
afterAll(() => opener.close())

const createPaddedPdf = (padding: number) =>
  createTestPdf([layOutLines(['Total due: $3,210.00'])], {
    edit: ({ doc: { context } }) => context.register(context.stream(new Uint8Array(padding))),
  })
const largePdf = await createPaddedPdf(DOCUMENT_LIMITS.largeFileBytes)

/** Each source has its own tenant, so none is cached. */
async function createSource(bytes: Uint8Array) {
  return {
    tenant: crypto.randomUUID(),
    id: await sha256Hex(bytes),
    bytes: vi.fn(async () => bytes),
    readRange: vi.fn(async ({ offset, length }) => bytes.subarray(offset, offset + length)),
  }
}

async function readFirstPage(source) {
  const file = await opener.open(source)
  return file.readPage(1).finally(file.close)
}

function setTemporaryDirectory(path: string) {
  vi.stubEnv('TMPDIR', path)
  onTestFinished(() => void vi.unstubAllEnvs())
}

const expectedPage = await readFirstPage(await createSource(await createPaddedPdf(1)))

test('a large stored PDF is read once, by ranges, and leaves no temporary file', async () => {
  const directory = await createTemporaryDirectory()
  setTemporaryDirectory(directory)
  const source = await createSource(largePdf)
  expect(await readFirstPage(source)).toEqual(expectedPage)
  source.readRange.mockClear()
  expect(await readFirstPage(source)).toEqual(expectedPage)
  expect([source.bytes.mock.calls, source.readRange.mock.calls, await readdir(directory)]).toEqual([[], [], []])
})

test('a large PDF is read from memory if the temporary directory is unusable', async () => {
  setTemporaryDirectory(`${await createTemporaryDirectory()}/missing`)
  expect(await readFirstPage(await createSource(largePdf))).toEqual(expectedPage)
})

test("a corrupt source and a failed range read give the source's own error", async () => {
  const error = new PinpageError('store_unavailable', 'The store is down.')
  const corrupt = { ...(await createSource(largePdf)), id: '0'.repeat(64) }
  corrupt.bytes.mockRejectedValue(error)
  await expect(opener.open(corrupt)).rejects.toBe(error)
  const interrupted = await createSource(largePdf)
  interrupted.readRange
    .mockResolvedValueOnce(largePdf.subarray(0, DOCUMENT_LIMITS.largeFileBytes))
    .mockRejectedValue(error)
  await expect(opener.open(interrupted)).rejects.toBe(error)
})

test('a truncated large PDF is rejected', async () => {
  await expect(opener.open(await createSource(largePdf.subarray(0, -30)))).rejects.toThrow('cut short')
})

test.each([0, 65_527, 65_530, 65_536, 200_000])('finds the trailer before %i bytes of padding', (padding) => {
  const check = (text: string) => {
    const bytes = encodeUtf8(text + ' '.repeat(padding))
    return isTruncated({ bytes, size: bytes.length })
  }
  expect(['endobj startxref', 'startxref endobj', '%PDF-'].map(check)).toEqual([false, true, true])
})

test('a typeset document of several parts is converted once', async () => {
  const source = await createSource(encodeUtf8('A page.\f'.repeat(40)))
  expect(await readFirstPage(source)).toEqual(await readFirstPage(source))
  expect(source.readRange).toHaveBeenCalledOnce()
})

test('a cached file is closed once it is evicted and no longer referenced', async () => {
  const cache = createOpenFileCache()
  const close = vi.fn()
  const [first, second] = [cache.add('key', { close } as never, 1), cache.get('key')!]
  cache.clear()
  await Promise.all([first.close(), first.close()])
  expect(close).not.toHaveBeenCalled()
  await second.close()
  expect(close).toHaveBeenCalledOnce()
})
