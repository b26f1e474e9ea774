import { readFile } from 'node:fs/promises'
import { afterAll, describe, expect, test, vi } from 'vitest'
import { answerSchema } from '../packages/core/answer.ts'
import { ask } from '../packages/core/ask/ask.ts'
import { withDocumentSet } from '../packages/core/ask/document-set.ts'
import { prefixFeatures } from '../packages/core/ask/features.ts'
import { computeCandidateFeatures } from '../packages/core/ask/fusion/candidate-features.ts'
import { parseQuery } from '../packages/core/ask/query/parse-query.ts'
import { FEATURE_SCHEMA, runStages } from '../packages/core/ask/readers/run-readers.ts'
import { retrievePassages } from '../packages/core/ask/retrieval/retrieve-passages.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { createTestPdf, getTextBox, layOutLines, type Text } from '../packages/documents/testing/create-pdf.ts'
import { createLocalEngine } from '../packages/local/engine.ts'

const local = await createLocalEngine({ mode: 'fast' })
const engine = { ...local.engine, store: createMemoryStore() }
afterAll(local.close)

const sample = await readFile('samples/agreement.pdf')
const askDocument = async (bytes: Uint8Array, question: string, options = {}) =>
  answerSchema.parse(await ask({ ...options, documents: [await indexBytes(bytes, engine)], question, engine }))

const layOutTable = (rows: string[][]): Text[] =>
  rows.flatMap((row, index) =>
    row.flatMap((text, column) => (text ? [{ text, x: column ? 180 + 90 * column : 72, y: 140 + 22 * index }] : [])),
  )
const accounts = await createTestPdf([
  [
    ...layOutLines(['Revenue by segment was as follows.']),
    ...layOutTable([
      ['', '2023', '2024', '2025'],
      ['Cold storage', '1,200', '1,950', '1,730'],
      ['Transport', '640', '710', '805'],
      ['Packing', '95', '120', '135'],
      ['Total revenue', '1,935', '2,780', '2,670'],
    ]),
  ],
])

describe('the sample', () => {
  test.each([
    ['What is the governing law?', /Oregon$/, 3],
    ['agreement number', /^MSA-2025-0417$/, 1],
    ['WHAT IS THE PURCHASE ORDER', /^PO-88213$/, 1],
    ['How long does the Provider warrant its repairs?', /^180 days$/, 2],
    ['What is the unit price of remote monitoring?', /^\$420\.00$/, 2],
    ['What is the title of this document?', /^Equipment Maintenance Services Agreement$/, 1],
  ])('answers "%s"', async (question, text, page) => {
    const answer = await askDocument(sample, question)
    expect(answer.answer).toMatch(text)
    expect(answer.pages[0]).toBe(page)
    expect(answer.citations[0]!.text).toContain(answer.answer)
  })

  test.each(['What is the IBAN?', 'Who is the captain of the ship?', 'What is the total in Table 7?'])(
    'refuses "%s"',
    async (question) => {
      const answer = await askDocument(sample, question)
      expect(answer).toMatchObject({ answered: false, answer: null, reason: 'not_found' })
      expect(answer.pages.toSorted()).toEqual([1, 2, 3])
    },
  )

  test('cites the passage, and returns no span, for a yes-or-no question', async () => {
    expect(await askDocument(sample, 'Does the warranty cover damage from flood?')).toMatchObject({
      answered: false,
      reason: 'needs_reasoning',
      citations: [{ page: 2 }],
    })
  })

  test('returns a whole clause', async () => {
    const { answer } = await askDocument(sample, 'What does the confidentiality clause say?')
    expect(answer).toMatch(/^9\. Confidentiality Each party will keep .* to carry out this Agreement\.$/)
  })

  test('returns a date in normal form', async () => {
    expect((await askDocument(sample, 'What is the effective date?')).value).toEqual({
      type: 'date',
      date: '2025-04-01',
    })
  })

  test('uses only the selected pages', async () => {
    const answer = await askDocument(sample, 'What is the agreement number?', { pages: '2-3' })
    expect(answer.answer).not.toBe('MSA-2025-0417')
    expect(answer.pages.toSorted()).toEqual([2, 3])
  })
})

describe('a table', () => {
  test.each([
    ['What was the transport revenue in 2024?', { answer: '710' }],
    ['In which year was cold storage largest?', { answer: '2024' }],
    ['Which segment was the smallest in 2024?', { answer: 'Packing' }],
    ['Which segment was the largest in 2024?', { answer: 'Cold storage' }],
    ['What was packing in 2025 and 2023 respectively?', { items: ['135', '95'] }],
    ['Which years does the table cover?', { items: ['2023', '2024', '2025'] }],
    ['In which years did the volcano erupt?', { answered: false }],
    ['What was the transport revenue in 2019?', { answered: false }],
  ])('answers "%s"', async (question, expected) =>
    expect(await askDocument(accounts, question)).toMatchObject(expected),
  )
})

test("boxes cover the answer's words", async () => {
  const texts = layOutLines(['Order number: 77120', 'Amount due: $3,210.00'])
  const { citations } = await askDocument(await createTestPdf([texts]), 'What is the amount due?')
  const expected = Object.entries(getTextBox(texts[1]!, '$3,210.00')).map(([side, value]) => [
    side,
    expect.closeTo(value, 2),
  ])
  expect(citations).toEqual([{ page: 1, text: 'Amount due: $3,210.00', boxes: [Object.fromEntries(expected)] }])
})

test('a field that is left blank has no answer', async () => {
  const address = [
    'Quillbrook Supply Company',
    'Accounts Department',
    '2284 Alder Avenue, Suite 937',
    'Portland, OR 97204-3585',
  ]
  const pdf = await createTestPdf([layOutLines(['Statement of account', 'New balance:', '', '', ...address])])
  expect(await askDocument(pdf, 'What is the new balance?')).toMatchObject({ answered: false, reason: 'not_found' })
})

test('either end of a range can be the answer', async () => {
  const pdf = await createTestPdf([layOutLines(['Lease number: 5521', 'Rental period: 03/01/2025 - 08/31/2025'])])
  expect((await askDocument(pdf, 'When does the rental period start?')).answer).toBe('03/01/2025')
  expect((await askDocument(pdf, 'When does the rental period end?')).answer).toBe('08/31/2025')
})

test('pages are counted across joined files', async () => {
  const documents = [await indexBytes(accounts, engine), await indexBytes(sample, engine)]
  expect(await ask({ documents, question: 'What is the agreement number?', engine })).toMatchObject({
    answer: 'MSA-2025-0417',
    citations: [{ page: 2 }],
  })
})

test('a blank document is refused', async () => {
  expect(await askDocument(await createTestPdf([[]]), 'What is the total?')).toMatchObject({
    reason: 'not_found',
    pages: [1],
  })
})

test('the amount of a line that ends in a minus sign or "CR" is negative', async () => {
  const pdf = await createTestPdf([layOutLines(['Opening balance: 350.00 CR', 'Closing balance: 1,200.00-'])])
  expect((await askDocument(pdf, 'What is the closing balance?')).value).toEqual({ type: 'amount', amount: -1200 })
  expect((await askDocument(pdf, 'What is the opening balance?')).value).toEqual({ type: 'amount', amount: -350 })
})

test("the document's other numbers and dates resolve an ambiguous value", async () => {
  const pdf = await createTestPdf([
    layOutLines(['Invoice date: 03/04/20', 'Due date: 17/04/20', 'Deposit: 5.241 €', 'Shipping: 1.310,25 €']),
  ])
  expect((await askDocument(pdf, 'What is the deposit?')).value).toEqual({
    type: 'amount',
    amount: 5241,
    currency: '€',
  })
  expect((await askDocument(pdf, 'What is the invoice date?')).value).toEqual({ type: 'date', date: '2020-04-03' })
})

test.each([
  ['In which year was net income higher?', '2025'],
  ['In which year was net income lower?', '2024'],
  ['In which year was interest expense larger?', '2025'],
])('a comparison uses signs, except among costs: "%s"', async (question, year) => {
  const rows = [
    ['', '2024', '2025'],
    ['Revenue', '1,200', '1,950'],
    ['Interest expense', '(40)', '(65)'],
    ['Net income', '(875)', '310'],
  ]
  expect((await askDocument(await createTestPdf([layOutTable(rows)]), question)).answer).toBe(year)
})

describe('an abort signal', () => {
  test('is passed to every encoder call', async () => {
    const documents = [await indexBytes(sample, engine)]
    const spies = ['embedTexts', 'rerank', 'readTexts'].map((method) => vi.spyOn(engine.encoders, method))
    const { signal } = new AbortController()
    await ask({ documents, question: 'Who is the customer?', engine, signal })
    for (const spy of spies) {
      expect(new Set(spy.mock.calls.map(([, options]) => options?.signal))).toEqual(new Set([signal]))
      spy.mockRestore()
    }
  })

  test('rejects the call with its reason before the next step', async () => {
    const controller = new AbortController()
    const reason = new Error('Cancelled by the test.')
    const readTexts = vi.fn()
    const rerank = async ({ texts }) => {
      controller.abort(reason)
      return new Float32Array(texts.length)
    }
    const request = { documents: [await indexBytes(sample, engine)], question: 'Who is the customer?' }
    const encoders = { ...engine.encoders, rerank, readTexts }
    await expect(ask({ ...request, engine: { ...engine, encoders }, signal: controller.signal })).rejects.toBe(reason)
    expect(readTexts).not.toHaveBeenCalled()
  })
})

test('the text readers compute exactly the features that they declare, and the head ranks the answer first', async () => {
  const featureNames = new Set<string>()
  for (const [bytes, question, expected] of [
    [accounts, 'In which year was transport largest?', '2025'],
    [sample, 'What is the title of this document?', 'Equipment Maintenance Services Agreement'],
  ] as const) {
    await withDocumentSet([await indexBytes(bytes, engine)], undefined, engine, async (documents) => {
      const query = await parseQuery({ question, documents, engine })
      const retrieval = await retrievePassages({ query, documents, engine })
      const stages = await Array.fromAsync(runStages({ query, retrieval, documents, engine, mode: 'fast' }))
      expect(stages).toHaveLength(1)
      const { batch, fusion } = stages[0]!
      expect(fusion.candidates[0]!.text).toBe(expected)
      expect(batch!.input.evidence.values.every(Number.isFinite)).toBe(true)
      for (const groups of computeCandidateFeatures(batch!.candidates, FEATURE_SCHEMA, {
        documents,
        query,
        retrieval,
      })) {
        for (const [group, features] of Object.entries(groups))
          for (const name of Object.keys(prefixFeatures(group, features))) featureNames.add(name)
      }
    })
  }
  // These need the page reader, T5, SigLIP, a value of several lines, or another kind of answer.
  const uncomputed =
    /^(look|rating|generated|pointer|clause|list|enumeration|section|checkbox|calculation)\.|^page\.sight$|^field\.(takesMore|dropsFirst)$|^kind\.(yes-no|list|passage|computed)$|^best\.(windowCount|coverage|hasAnswer|answerLogit|pointerLogit|generated|calculation)$/
  const isComputed = (name: string) => !uncomputed.test(name)
  expect(FEATURE_SCHEMA.names).toEqual(expect.arrayContaining([...featureNames]))
  expect([...featureNames]).toEqual(expect.arrayContaining(FEATURE_SCHEMA.names.filter(isComputed)))
})

test('a citation in prose quotes the whole sentence', async () => {
  const { citations, kind } = await askDocument(sample, 'What is the governing law?')
  expect(kind).toBe('span')
  expect(citations[0]!.text).toBe('This Agreement is governed by the laws of the State of Oregon.')
})

test('a candidate below the threshold is a cited guess, not an absence', async () => {
  const strictEngine = { ...engine, settings: { ...engine.settings, threshold: 1 } }
  const documents = [await indexBytes(sample, engine)]
  const answer = await ask({ documents, question: 'What is the governing law?', engine: strictEngine })
  expect(answer).toMatchObject({ answered: false, answer: null, reason: 'low_confidence' })
  expect(answer.alternatives[0]).toMatchObject({ answer: expect.stringMatching(/Oregon$/), citations: [{ page: 3 }] })
})
