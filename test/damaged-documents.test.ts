import { strToU8, unzipSync, zipSync } from 'fflate'
import { PDFName, type PDFPage } from 'pdf-lib'
import { describe, expect, test, vi } from 'vitest'
import { createClient } from '../packages/api/client/index.ts'
import { ask } from '../packages/core/ask/ask.ts'
import { encodeJson, sha256Hex } from '../packages/core/bytes.ts'
import { createEngine, withTenant } from '../packages/core/engine.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import { getManifestKey, getSourceKey } from '../packages/core/storage/keys.ts'
import { FORMAT_VERSION } from '../packages/core/storage/manifest.ts'
import { isSourceDamaged, repairSource } from '../packages/core/storage/source.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { readFixture } from '../packages/documents/testing/invoice.ts'
import { openCache } from '../packages/local/cache.ts'
import {
  createFormRequest,
  createInvoice,
  createInvoiceLines,
  createJsonRequest,
  PASSWORD,
  QUESTION,
  readLockedInvoice,
  UNANSWERABLE,
  useService,
} from './testing/service.ts'
import { useDirectoryStore } from './testing/store-contents.ts'

const { serve, createManualService, getEngine } = useService()

describe.each([
  ['an unlocked PDF', await createInvoice(), undefined],
  ['a locked PDF', await readLockedInvoice(), PASSWORD],
])('the source of %s', (_, pdf, password) => {
  test('is repaired by every route that has its bytes', async () => {
    const { call, client, store, engine, url } = await serve()
    const { id } = await client.upload(pdf, { name: 'first.pdf', password })
    const fields = password ? { password } : {}
    const request = createJsonRequest({ sha256: id, size: pdf.length, password })
    const routes = {
      library: () => indexBytes(pdf, withTenant(engine, 'serve'), { password }),
      ask: () => call('/v1/ask', createFormRequest(pdf, { question: QUESTION, ...fields })),
      upload: () => call('/v1/documents', createFormRequest(pdf, fields)),
      client: () => createClient({ url }).upload(pdf, { password }),
      async presigned() {
        await call((await call('/v1/documents', request)).body.upload.url, { method: 'PUT', body: pdf })
        await call('/v1/documents', request)
      },
    }
    const key = getSourceKey('serve', id)
    for (const [route, send] of Object.entries(routes)) {
      for (const damaged of [pdf.with(200, pdf[200]! ^ 1), undefined]) {
        await (damaged ? store.put(key, damaged) : store.delete(key))
        expect((await call(`/v1/documents/${id}/pages/1`)).body.message).toMatch(/Upload it again/)
        await send()
        expect((await call(`/v1/documents/${id}?wait=60`)).body, route).toMatchObject({
          status: 'ready',
          name: 'first.pdf',
        })
        expect(await sha256Hex((await store.get(key))!.bytes), route).toBe(id)
      }
    }
  })
})

test('a source of several chunks is verified to its last byte, and an intact one is not rewritten', async () => {
  const bytes = new Uint8Array(8_000_001)
  const id = await sha256Hex(bytes)
  const tenantStore = { store: createMemoryStore(), tenant: 'acme' }
  const put = vi.spyOn(tenantStore.store, 'put')
  for (const stored of [bytes, bytes.with(-1, 1), bytes.subarray(1), new Uint8Array(8_000_002)]) {
    await tenantStore.store.put(getSourceKey('acme', id), stored)
    put.mockClear()
    expect(await isSourceDamaged(id, tenantStore, Infinity)).toBe(stored !== bytes)
    await repairSource(id, bytes, tenantStore)
    expect(put).toHaveBeenCalledTimes(stored === bytes ? 0 : 1)
  }
})

test('a manifest of a later format marks only its own document, which can be deleted', async () => {
  const { store } = await useDirectoryStore()
  const { call, drain, deliver } = createManualService({ adapters: { store } })
  await call('/v1/documents', createFormRequest(await createInvoice()))
  await drain()
  const id = '0'.repeat(64)
  await store.put(getManifestKey('serve', id), encodeJson({ format: FORMAT_VERSION + 1 }))
  await deliver({ kind: 'sweep' })
  expect((await call('/v1/documents')).body.documents).toMatchObject([
    { id, status: 'failed', error: { code: 'unsupported_file' } },
    { status: 'ready' },
  ])
  expect(await Array.fromAsync((await openCache()).list())).toMatchObject([
    { id, error: expect.stringContaining('newer version') },
    { pageCount: 1 },
  ])
  expect((await call('/v1/documents', createJsonRequest({ sha256: id, size: 1 }))).status).toBe(415)
  expect((await call(`/v1/documents/${id}`, { method: 'DELETE' })).status).toBe(204)
})

describe('a refusal', () => {
  const createEditedPdf = (edit: (page: PDFPage) => unknown) =>
    createTestPdf([layOutLines(createInvoiceLines('A-1'))], { edit })

  function addXfaForm({ doc: { catalog, context } }: PDFPage) {
    const XFA = context.register(context.stream('<xdp:xdp xmlns:xdp="http://ns.adobe.com/xdp/"/>'))
    catalog.set(PDFName.of('AcroForm'), context.obj({ Fields: [], XFA }))
    catalog.set(PDFName.of('NeedsRendering'), context.obj(true))
  }

  function addAttachmentAnnotation({ node, doc: { context } }: PDFPage) {
    const FS = { Type: 'Filespec', EF: { F: context.register(context.stream('Captain: Ada')) } }
    node.addAnnot(context.register(context.obj({ Subtype: 'FileAttachment', Rect: [9, 9, 30, 30], FS })))
  }

  function createDocx(part?: string, type?: string) {
    const namespace = 'http://schemas.openxmlformats.org'
    const relationship = `<Relationship Id="r1" Type="${namespace}/officeDocument/2006/relationships/${type}" Target="a"/>`
    const relationships = `<Relationships xmlns="${namespace}/package/2006/relationships">${relationship}</Relationships>`
    const parts = Object.entries(unzipSync(readFixture('invoice.docx'))).filter(
      ([name]) => !name.startsWith('word/_rels/'),
    )
    return zipSync({
      ...Object.fromEntries(parts),
      ...(part && { [`word/_rels/${part}.xml.rels`]: strToU8(relationships) }),
    })
  }

  test.each([
    ['an XFA form', 'partly_unreadable', () => createEditedPdf(addXfaForm)],
    [
      'an attachment of an unsupported type',
      'partly_unreadable',
      () => createEditedPdf(({ doc }) => doc.attach(strToU8('<?xml version="1.0"?><a/>'), 'a.xml')),
    ],
    ['an attachment on a page', 'partly_unreadable', () => createEditedPdf(addAttachmentAnnotation)],
    ['a picture in a Word file', 'partly_unreadable', () => createDocx('document', 'image')],
    ["a picture in a Word file's header", 'partly_unreadable', () => createDocx('header1', 'image')],
    ['a chart in a Word file', 'partly_unreadable', () => createDocx('document', 'chart')],
    ['a Word file of text alone', 'not_found', () => createDocx()],
  ])('for %s is %s', async (_, reason, createFile) => {
    const engine = createEngine({ ...getEngine(), store: createMemoryStore() })
    const documents = [await indexBytes(await createFile(), engine)]
    expect(await ask({ documents, question: UNANSWERABLE, engine })).toMatchObject({ answered: false, reason })
  })
})
