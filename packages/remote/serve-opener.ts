import type { DocumentOpener, OpenFile } from '../core/ports/opener.ts'
import type { Store } from '../core/ports/store.ts'
import { createStoredSource, hasSource } from '../core/storage/documents.ts'
import { packPage } from '../core/storage/packed-page.ts'
import { createDispatcher, type Transport } from './calls.ts'
import { type FileReference, openerProtocol } from './opener-protocol.ts'

/** The server side of `createRemoteOpener`. It needs no state from earlier calls, and retains no password. */
export function serveOpener(opener: DocumentOpener, store: Store): Transport {
  async function withOpenFile<Result>(
    { tenant, id, password, bytes }: FileReference,
    use: (file: OpenFile) => Promise<Result>,
  ): Promise<Result | null> {
    if (!bytes && !(await hasSource(id, { store, tenant }))) return null
    const source = bytes ? { tenant, id, bytes: async () => bytes } : createStoredSource(id, { store, tenant })
    const file = await opener.open(source, password)
    try {
      return await use(file)
    } finally {
      await file.close()
    }
  }

  return createDispatcher(openerProtocol, {
    describe: async () => ({ recipe: await opener.getFingerprint() }),
    open: ({ file }) =>
      withOpenFile(file, async ({ pageCount, locked, warnings }) => ({ pageCount, locked, warnings })),
    readPages: ({ file, pages }) =>
      withOpenFile(file, (open) => Promise.all(pages.map(async (page) => packPage(await open.readPage(page))))),
    render: ({ file, page, options }) => withOpenFile(file, (open) => open.render(page, options)),
  })
}
