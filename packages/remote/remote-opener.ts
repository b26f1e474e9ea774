import { delay } from 'es-toolkit'
import { PinpageError } from '../core/errors.ts'
import type { Page } from '../core/page.ts'
import type { DocumentOpener, DocumentSource, OpenFile } from '../core/ports/opener.ts'
import { unpackPage } from '../core/storage/packed-page.ts'
import { createClient, type Service, type Transport } from './calls.ts'
import { type FileReference, MAX_PAGES_PER_CALL, openerProtocol } from './opener-protocol.ts'

/** An opener on another machine that shares this one's store. */
export function createRemoteOpener(transport: Transport): DocumentOpener {
  const remote = createClient(openerProtocol, transport)
  return {
    getFingerprint: async () => (await remote.describe()).recipe,
    open: (source, password) => openRemotely(remote, source, password),
  }
}

async function openRemotely(
  remote: Service<typeof openerProtocol>,
  source: DocumentSource,
  password?: string,
): Promise<OpenFile> {
  const file: FileReference = { tenant: source.tenant, id: source.id, password }

  async function sendWithFile<Result>(call: (file: FileReference) => Promise<Result | null>): Promise<Result> {
    const result = (await call(file)) ?? (await call({ ...file, bytes: await source.bytes() }))
    if (result === null)
      throw new PinpageError('internal', "The worker returned null although the call included the file's bytes.")
    return result
  }

  // Each call reopens the file, so pages that are requested together are batched.
  let batch: { pages: number[]; read: Promise<Page[]> } | undefined

  function startBatch(): NonNullable<typeof batch> {
    const pages: number[] = []
    const read = delay(0).then(async () => {
      if (batch?.pages === pages) batch = undefined
      return (await sendWithFile((file) => remote.readPages({ file, pages }))).map(unpackPage)
    })
    return { pages, read }
  }

  return {
    ...(await sendWithFile((file) => remote.open({ file }))),
    async readPage(page) {
      if (!batch || batch.pages.length === MAX_PAGES_PER_CALL) batch = startBatch()
      const index = batch.pages.push(page) - 1
      return (await batch.read)[index]!
    },
    render: (page, options) => sendWithFile((file) => remote.render({ file, page, options })),
    close: async () => undefined,
  }
}
