import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import type { Answer, Extraction } from '../../api/client/index.ts'
import { parseLabelledLines } from '../../training/datasets/json-lines.ts'
import type { LabelledQuestion } from '../../training/datasets/question.ts'
import { matchesLabels } from '../../training/metrics/is-correct.ts'
import { type Corrections, createCell, type Outcome } from './cells.ts'
import { createColumnSet } from './columns.ts'
import { createCorrection } from './create-correction.ts'
import { formatGridCsv, formatLabels } from './exports.ts'

const cite = (text: string, page = 1) => [{ page, text, boxes: [] }]
const schemaColumns = createColumnSet({
  selection: 'custom',
  questions: [],
  customSchema: {
    properties: {
      seller: { properties: { name: {} } },
      date: { format: 'date' },
      total: { type: 'number' },
      paid: { type: 'boolean' },
      tags: { items: {} },
      items: { items: { properties: { amount: { type: 'number' } } } },
    },
  },
})
const extraction: Extraction = {
  data: {
    seller: { name: 'Acme' },
    date: '2025-03-07',
    total: 1234.5,
    paid: null,
    tags: ['a'],
    items: [{ amount: 4 }, { amount: 9 }],
  },
  evidence: {
    '/date': { confidence: 0.5, citations: cite('Datum: 07.03.2025', 2) },
    '/total': { confidence: 0.9, citations: cite('Summe EUR 1.234,50') },
  },
  needsReview: ['/date', '/tags/0', '/items/1/amount'],
  warnings: [],
}

function createSchemaCells(corrections: Corrections = {}, outcome: Outcome = { extraction }) {
  return schemaColumns.columns.map((column) => createCell(column, outcome, corrections))
}

function getSchemaCell(label: string) {
  return createSchemaCells().find((cell) => cell.label === label)!
}

function createAnswerCell(fields: Partial<Answer>, question = 'Who?') {
  const defaults = { answered: true, answer: 'Acme', reason: null, confidence: 0.9, document: '' }
  const answer = { ...defaults, pages: [], citations: cite('Seller: Acme'), alternatives: [], warnings: [], ...fields }
  return createCell(createColumnSet({ selection: 'questions', questions: [question] }).columns[0]!, { answer }, {})
}

function parseLabel(cell: ReturnType<typeof createCell>, input: string) {
  const text = formatLabels([{ id: 'f00d', name: 'a.pdf', corrections: { [cell.key]: createCorrection(cell, input) } }])
  return parseLabelledLines(text, '/labels/labels.jsonl')[0] as LabelledQuestion
}

describe('a cell', () => {
  const refusal = { answered: false, answer: null }
  test.each<[Partial<Answer>, string, string | null]>([
    [{}, 'confident', 'Acme'],
    [{ confidence: 0.84 }, 'doubtful', 'Acme'],
    [{ ...refusal, reason: 'not_found' }, 'confident', null],
    [{ ...refusal, reason: 'partly_unreadable' }, 'doubtful', null],
    [
      { ...refusal, reason: 'low_confidence', alternatives: [{ answer: 'Globex', confidence: 0.3, citations: [] }] },
      'doubtful',
      'Globex',
    ],
  ])('of the answer %j is %s', (fields, state, value) => {
    expect(createAnswerCell(fields)).toMatchObject({ state, value })
  })

  test("drops a row's correction if another extraction has a different row at that index", () => {
    const corrections = { [getSchemaCell('items').rows![1]![0]!.key]: { value: 90 } }
    const changed = { ...extraction, data: { ...extraction.data, items: [{ amount: 4 }, { amount: 7 }] } }
    const getAmounts = (outcome: Outcome) =>
      createSchemaCells(corrections, outcome)
        .at(-1)!
        .rows!.map(([cell]) => cell!.value)
    expect(getAmounts({ extraction })).toEqual([4, 90])
    expect(getAmounts({ extraction: changed })).toEqual([4, 7])
  })
})

describe('a correction', () => {
  test.each([
    ['total', '($1,200.00)', -1200],
    ['total', '1.234', 1.234],
    ['total', ' ', null],
    ['date', '9 March 2025', '2025-03-09'],
    ['paid', 'Yes', true],
    ['tags', 'a; b;', ['a', 'b']],
  ])('of %s parses "%s"', (label, input, expected) => {
    expect(createCorrection(getSchemaCell(label), input).value).toEqual(expected)
  })

  test.each([
    ['total', 'many', 'The value must be a number, received "many".'],
    ['date', '03/07/2025', 'must be an unambiguous date'],
    ['paid', 'maybe', 'must be yes or no'],
  ])('of %s rejects "%s"', (label, input, message) => {
    expect(() => createCorrection(getSchemaCell(label), input)).toThrow(message)
  })
})

describe('the CSV', () => {
  test('has the corrections, escapes formulas, and lists what still needs review', () => {
    const corrections = {
      [getSchemaCell('seller name').key]: { value: '=1+1' },
      [getSchemaCell('date').key]: { value: '2025-07-03' },
      [getSchemaCell('items').rows![0]![0]!.key]: { value: -5 },
    }
    const rows = [
      { name: '@a.pdf', cells: createSchemaCells(corrections), status: '' },
      { name: 'b.pdf', cells: createSchemaCells({}, { error: new Error('Busy') }), status: '' },
      {
        name: 'c.pdf',
        cells: schemaColumns.columns.map((column) => createCell(column, undefined, {})),
        status: 'Indexing',
      },
    ]
    expect(formatGridCsv(schemaColumns.root, rows).split('\n')).toEqual([
      '\ufefffile,seller.name,date,total,paid,tags,items.amount,needs_review,error',
      "'@a.pdf,'=1+1,2025-07-03,1234.5,,a,-5,tags,",
      `'@a.pdf,'=1+1,2025-07-03,1234.5,,a,9,"tags, items.amount",`,
      'b.pdf,,,,,,,,Busy',
      'c.pdf,,,,,,,,Indexing',
      '',
    ])
  })

  test('lists an unread question as needing review, whatever its name', () => {
    const { root, columns } = createColumnSet({ selection: 'questions', questions: ['__proto__', 'When?'] })
    const cells = [createAnswerCell({}, '__proto__'), createCell(columns[1]!, undefined, {})]
    expect(formatGridCsv(root, [{ name: 'a.pdf', cells, status: '' }])).toContain('\na.pdf,Acme,,When?,\n')
  })
})

describe('a label', () => {
  test.each([
    ['date', '2025-03-07', '07.03.2025', 2],
    ['total', '1234.5', 'EUR 1.234,50', 1],
  ])('of a confirmed %s matches its printed form', (name, input, printed, page) => {
    const label = parseLabel(getSchemaCell(name), input)
    expect(label).toMatchObject({ files: ['/labels/a.pdf'], question: `What is the ${name}?`, pages: [page] })
    expect(matchesLabels(printed, label)).toBe(true)
  })

  test('has the kind of the value, and only the pages that are known to have it', () => {
    const alternatives = [{ answer: 'Globex', confidence: 0.1, citations: cite('Buyer: Globex', 3) }]
    expect(parseLabel(createAnswerCell({ alternatives }), 'Globex')).toMatchObject({ answers: ['Globex'], pages: [3] })
    expect(parseLabel(createAnswerCell({}), 'Initech')).toMatchObject({ answers: ['Initech'], pages: [] })
    expect(parseLabel(createAnswerCell({}), '')).toMatchObject({ answerable: false, answers: [] })
    expect(parseLabel(getSchemaCell('date'), '2025-12-31')).toMatchObject({ answerable: true, answers: [] })
    expect(parseLabel(getSchemaCell('paid'), 'no')).toMatchObject({ kind: 'yes-no', answers: ['No'] })
    expect(parseLabel(getSchemaCell('tags'), 'a; b')).toMatchObject({
      question: 'What are the tags?',
      items: ['a', 'b'],
    })
  })

  test('names a distinct file for each of two documents with one name', () => {
    const corrections = { key: createCorrection(createAnswerCell({}), 'Acme') }
    const text = formatLabels([
      { id: 'a'.repeat(64), name: '../scan.pdf', corrections },
      { id: 'b'.repeat(64), name: 'scan.pdf', corrections },
    ])
    expect(parseLabelledLines(text, '/labels/labels.jsonl')).toMatchObject([
      { files: ['/labels/aaaaaaaa/scan.pdf'] },
      { files: ['/labels/bbbbbbbb/scan.pdf'] },
    ])
  })

  test("is valid for training's parser, for any input", async () => {
    await fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (input) => {
        expect(parseLabel(createAnswerCell({}), input)).toMatchObject({ answerable: input.trim() !== '' })
      }),
    )
  })
})
