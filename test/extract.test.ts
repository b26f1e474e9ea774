import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { capitalize, range } from 'es-toolkit'
import { expect, test, vi } from 'vitest'
import { decodeJson, encodeJson, encodeUtf8 } from '../packages/core/bytes.ts'
import { extract } from '../packages/core/extract/extract.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createTestPdf, type Text } from '../packages/documents/testing/create-pdf.ts'
import { runPinpage } from './testing/command.ts'
import { createFormRequest, createInvoice, createJsonRequest, createPdf, useService } from './testing/service.ts'

const { serve, createManualService, getEngine } = useService()

const COLUMN_OFFSETS = [60, 270, 360, 470]
const NUMBER_SCHEMA = { type: 'object', properties: { invoice_number: { type: 'string' } } }

function layOutRows(rows: string[][], top: number): Text[] {
  return rows.flatMap((cells, row) =>
    cells.flatMap((text, column) => (text ? [{ text, x: COLUMN_OFFSETS[column]!, y: top + 18 * row, size: 10 }] : [])),
  )
}

function createItemizedInvoice(secondAmount = '$37.50') {
  const header = ['Item', 'Qty', 'Rate', 'Amount']
  const parties = [
    ['Bill to:', '', 'Invoice no:', 'HL-48213'],
    ['Fernwick Bakery', '', 'Date:', 'March 14, 2025'],
    ['9 Mill Road', '', 'Pay by:', 'April 13, 2025'],
    ['Salem, OR 97301'],
  ]
  return createTestPdf([
    [
      { text: 'Harbor Lane Stationery', x: 60, y: 60, size: 18, bold: true },
      { text: '12 Quay Street, Portland, OR 97204', x: 60, y: 78, size: 10 },
      ...layOutRows(parties, 130),
      ...layOutRows(
        [header, ['Ledger binder', '4', '$12.25', '$49.00'], ['Ink ribbon', '5', '$7.50', secondAmount]],
        690,
      ),
    ],
    layOutRows(
      [
        header,
        ['Stapler', '2', '$9.10', '$18.20'],
        ['', '', 'Subtotal', '$104.70'],
        ['', '', 'Sales tax', '$8.38'],
        ['', '', 'Total', '$113.08'],
      ],
      60,
    ),
  ])
}

async function extractFrom(bytes: Uint8Array, schema: string | object) {
  const { client } = await serve()
  return client.extract((await client.upload(bytes)).id, schema)
}

test('extracts typed fields, and rows over two pages, with evidence', async () => {
  const { data, evidence, needsReview } = await extractFrom(await createItemizedInvoice(), 'invoice')
  expect(data).toMatchObject({
    vendor: 'Harbor Lane Stationery',
    customer: 'Fernwick Bakery',
    invoice_number: 'HL-48213',
    invoice_date: '2025-03-14',
    due_date: '2025-04-13',
    purchase_order_number: null,
    currency: '$',
    subtotal: 104.7,
    tax: 8.38,
    total: 113.08,
    line_items: [
      { description: 'Ledger binder', quantity: 4, unit_price: 12.25, amount: 49 },
      { description: 'Ink ribbon', quantity: 5, unit_price: 7.5, amount: 37.5 },
      { description: 'Stapler', quantity: 2, unit_price: 9.1, amount: 18.2 },
    ],
  })
  expect(evidence['/line_items/2/amount']!.citations).toMatchObject([
    { page: 2, boxes: [{ left: expect.closeTo(470 / 612, 2) }] },
  ])
  expect(evidence['/purchase_order_number']!.citations).toEqual([])
  expect(needsReview.filter((pointer) => /line_items|total$/.test(pointer))).toEqual([])
})

test('flags the row whose arithmetic is wrong, and the array whose sum is', async () => {
  const { needsReview } = await extractFrom(await createItemizedInvoice('$87.50'), 'invoice')
  expect(needsReview).toEqual(expect.arrayContaining(['/line_items', '/line_items/1/amount']))
  expect(needsReview).not.toContain('/line_items/0/amount')
})

test('maps German labels and number formats to English properties', async () => {
  const rows = [
    ['Möbelwerk Tannau GmbH', '', 'Rechnungs-Nr.', '2024-117'],
    ['', '', 'Datum', '3. März 2024'],
    [],
    ['Leistung', 'Anzahl', 'Stückpreis', 'Betrag'],
    ['Eichentisch', '2', '1.150,00 €', '2.300,00 €'],
    ['Stuhl', '8', '90,50 €', '724,00 €'],
    ['', '', 'Nettobetrag', '3.024,00 €'],
    ['', '', 'MwSt. 19 %', '574,56 €'],
    ['', '', 'Gesamtbetrag', '3.598,56 €'],
  ]
  expect((await extractFrom(await createTestPdf([layOutRows(rows, 80)]), 'invoice')).data).toMatchObject({
    invoice_number: '2024-117',
    invoice_date: '2024-03-03',
    due_date: null,
    tax: 574.56,
    total: 3598.56,
    line_items: [{ description: 'Eichentisch', quantity: 2, unit_price: 1150, amount: 2300 }, { amount: 724 }],
  })
})

test("splits a receipt's counts from its names", async () => {
  const rows = [
    ['Corner Cafe'],
    [],
    ['2 Cappuccino', '$9.00'],
    ['1 Almond croissant', '$4.25'],
    ['3 x Blueberry muffin', '$10.50'],
    ['Total', '$23.75'],
  ]
  expect((await extractFrom(await createTestPdf([layOutRows(rows, 80)]), 'receipt')).data.items).toEqual([
    { description: 'Cappuccino', quantity: 2, amount: 9 },
    { description: 'Almond croissant', quantity: 1, amount: 4.25 },
    { description: 'Blueberry muffin', quantity: 3, amount: 10.5 },
  ])
})

test('leaves an absent subtotal null, or flags it', async () => {
  const { data, needsReview } = await extractFrom(await readFile('samples/invoice.pdf'), 'invoice')
  expect(data.total).toBe(3110)
  expect(data.subtotal === null || needsReview.includes('/subtotal')).toBe(true)
})

test('assigns the two ends of a range of dates', async () => {
  const lines = ['Northgate Water', 'Account number: 55-1020', 'Billing period: 01 March 2025 to 31 March 2025']
  const properties = { period_end: { format: 'date' }, period_start: { format: 'date' } }
  expect((await extractFrom(await createPdf([lines]), { properties })).data).toEqual({
    period_start: '2025-03-01',
    period_end: '2025-03-31',
  })
})

test("reads a user's schema with nested objects, a boolean and an array that the document lacks", async () => {
  const lines = ['Kennel intake form', 'Dog name: Biscuit', 'Dog breed: Border Collie', 'Vaccinated: Yes']
  const properties = {
    dog: { properties: { name: {}, breed: {} } },
    vaccinated: { type: 'boolean' },
    visits: { items: { properties: { date: { format: 'date' }, fee: { type: 'number' } } } },
  }
  expect((await extractFrom(await createPdf([lines]), { properties })).data).toEqual({
    dog: { name: 'Biscuit', breed: 'Border Collie' },
    vaccinated: true,
    visits: [],
  })
})

test('rejects an invalid schema before it looks for the document', async () => {
  const { call } = createManualService()
  const request = createJsonRequest({ schema: { properties: { total: { type: 'money' } } } })
  expect(await call(`/v1/documents/${'0'.repeat(64)}/extract`, request)).toMatchObject({
    status: 400,
    body: { code: 'invalid_request', message: expect.stringMatching(/"total"/) },
  })
})

test('hands a slow extraction to a worker, whose record the same call then collects', async () => {
  const embedTexts = vi.fn(getEngine().encoders.embedTexts)
  const { call, settings, drain, engine } = createManualService({
    adapters: { encoders: { ...getEngine().encoders, embedTexts } },
  })
  const { id } = (await call('/v1/documents', createFormRequest(await createInvoice()))).body
  await drain()
  const schema = { properties: { ...NUMBER_SCHEMA.properties, deferred_remark: {} } }
  const postSchema = () => call(`/v1/documents/${id}/extract`, createJsonRequest({ schema }))
  embedTexts.mockImplementation(() => new Promise(() => undefined))
  settings.deadlineSeconds = 1
  expect(await postSchema()).toMatchObject({ status: 503, body: { code: 'timeout' } })
  // On Lambda, the worker is another process.
  engine.memory.clear()
  embedTexts.mockImplementation(getEngine().encoders.embedTexts)
  await drain()
  expect((await postSchema()).body.data).toMatchObject({ invoice_number: 'INV-2041' })
})

test.each([
  ['the worker', false],
  ['a retry for joined documents', true],
])('after a timeout, %s in the same process awaits the running extraction', async (_, isJoined) => {
  const { promise: released, resolve: release } = Promise.withResolvers<void>()
  const embedTexts = vi.fn(getEngine().encoders.embedTexts)
  const { call, settings, drain } = createManualService({
    adapters: { encoders: { ...getEngine().encoders, embedTexts } },
  })
  const [id, ...join] = await Array.fromAsync(
    isJoined ? [createInvoice(), createPdf([['Garden notes.']])] : [createInvoice()],
    async (bytes) => (await call('/v1/documents', createFormRequest(bytes))).body.id,
  )
  await drain()
  const postSchema = () => call(`/v1/documents/${id}/extract`, createJsonRequest({ schema: NUMBER_SCHEMA, join }))
  embedTexts.mockClear().mockImplementation((input) => released.then(() => getEngine().encoders.embedTexts(input)))
  settings.deadlineSeconds = 0.5
  expect((await postSchema()).body.code).toBe('timeout')
  const worker = drain()
  expect((await postSchema()).body.code).toBe('timeout')
  expect(embedTexts).toHaveBeenCalledOnce()
  release()
  await worker
  settings.deadlineSeconds = 150
  expect((await postSchema()).body.data).toEqual({ invoice_number: 'INV-2041' })
})

test('reads the best page of each field, however many those are', async () => {
  const names = ['invoice', 'policy', 'claim', 'account', 'order', 'phone', 'serial', 'customer']
  const pdf = await createPdf(names.map((name, index) => [`${capitalize(name)} number: 4471${index}`]))
  const { data } = await extractFrom(pdf, {
    properties: Object.fromEntries(names.map((name) => [`${name}_number`, {}])),
  })
  expect(Object.values(data)).toEqual(names.map((_, index) => `4471${index}`))
})

test('flags each null and each array if a page is unreadable', async () => {
  const engine = createManualService().engine
  const { manifest } = await indexBytes(await createItemizedInvoice(), engine)
  const documents = [{ manifest: { ...manifest, illegiblePages: [2] } }]
  const { needsReview } = await extract({ documents, schema: 'invoice', engine })
  expect(needsReview).toEqual(expect.arrayContaining(['/purchase_order_number', '/line_items']))
  expect(needsReview).not.toContain('/total')
})

test('the inbox applies a schema.json, and reports one that is invalid', async () => {
  const { store, deliver, drain } = createManualService()
  async function dropFile(name: string, bytes: Uint8Array) {
    await store.put(`inbox/acme/${name}`, bytes)
    await deliver({ kind: 'inbox', key: `inbox/acme/${name}` })
    await drain()
    const result = await store.get('results/acme/a.pdf.json')
    return result && decodeJson(result.bytes)
  }
  expect(await dropFile('a.pdf', await createInvoice())).toBeUndefined()
  expect(await dropFile('schema.json', encodeJson(NUMBER_SCHEMA))).toMatchObject({
    status: 'ready',
    data: { invoice_number: 'INV-2041' },
    evidence: { '/invoice_number': { citations: [{ page: 1 }] } },
  })
  expect(await dropFile('schema.json', encodeUtf8('{"type":'))).toMatchObject({
    status: 'failed',
    error: { message: expect.stringMatching(/^schema.json is not valid JSON/) },
  })
})

test('the command prints a row for each file of a directory, including one that fails', async () => {
  const directory = await createTemporaryDirectory()
  for (const index of range(2)) await writeFile(join(directory, `${index}.pdf`), await createInvoice(`INV-204${index}`))
  await writeFile(join(directory, 'empty.pdf'), '')
  await writeFile(join(directory, '.schema.json'), JSON.stringify(NUMBER_SCHEMA))
  const args = ['extract', '--schema', '.schema.json', '--csv', '--mode', 'fast', '.']
  const { status, stdout } = await runPinpage(args, { PINPAGE_STORE: await createTemporaryDirectory() }, directory)
  expect([status, ...stdout.trimEnd().split('\n')]).toEqual([
    2,
    '\ufefffile,invoice_number,needs_review,error',
    '0.pdf,INV-2040,,',
    '1.pdf,INV-2041,,',
    expect.stringMatching(/^empty.pdf,,,.*empty/),
  ])
})
