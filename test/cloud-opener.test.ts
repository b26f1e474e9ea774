import { range } from 'es-toolkit'
import { afterAll, expect, test, vi } from 'vitest'
import { sha256Hex } from '../packages/core/bytes.ts'
import { getSourceKey } from '../packages/core/storage/keys.ts'
import { packPage, unpackPage } from '../packages/core/storage/packed-page.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { createOpener } from '../packages/documents/opener.ts'
import { documentSettings } from '../packages/documents/settings.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { createRemoteOpener } from '../packages/remote/remote-opener.ts'
import { serveOpener } from '../packages/remote/serve-opener.ts'

const local = createOpener(documentSettings.parse({ workers: 1 }))
afterAll(local.close)

test.each(['in the store', 'not stored yet'])(
  'a remote opener returns the same results as a local one for a file %s',
  async (location) => {
    const pdf = await createTestPdf(range(9).map((n) => layOutLines([`This is sheet ${n + 1}.`])))
    const source = { tenant: 'acme', id: await sha256Hex(pdf), bytes: vi.fn(async () => pdf) }
    const store = createMemoryStore()
    if (location === 'in the store') await store.put(getSourceKey(source.tenant, source.id), pdf)
    const transport = vi.fn(serveOpener(local, store))
    const remote = createRemoteOpener(transport)

    const [remoteFile, localFile] = [await remote.open(source), await local.open({ ...source, bytes: async () => pdf })]
    expect(remoteFile).toMatchObject({ pageCount: 9, locked: false, warnings: [] })
    transport.mockClear()
    const numbers = [9, 1, 2, 3, 4, 5, 6, 7, 8]
    const pages = await Promise.all(numbers.map((number) => localFile.readPage(number)))
    expect(await Promise.all(numbers.map((number) => remoteFile.readPage(number)))).toEqual(
      pages.map(packPage).map(unpackPage),
    )
    expect(transport).toHaveBeenCalledTimes(location === 'in the store' ? 3 : 6)

    const options = { longestEdge: 200, format: 'png', highlights: [pages[0]!.words[0]!.box] } as const
    expect(await sha256Hex(await remoteFile.render(9, options))).toBe(
      await sha256Hex(await localFile.render(9, options)),
    )
    await expect(remoteFile.render(10, options)).rejects.toMatchObject({ code: 'not_found' })
    expect(await remote.getFingerprint()).toBe(await local.getFingerprint())
    if (location === 'in the store') expect(source.bytes).not.toHaveBeenCalled()
    await localFile.close()
  },
)
