import * as fc from 'fast-check'
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { PinpageError } from '../core/errors.ts'
import type { Page } from '../core/page.ts'
import { findUnit } from '../core/tables/find-unit.ts'
import { findPageTables } from '../core/tables/page-tables.ts'
import { mergeTableFields } from '../core/tables/table-fields.ts'
import { layOutPage } from './lay-out-page.ts'
import { normaliseWordFrames } from './positioned-word.ts'
import { createEml, createMsg } from './testing/create-email.ts'
import { createPresentation, createWorkbook } from './testing/create-office-files.ts'
import { readFixture } from './testing/invoice.ts'
import { readLayouts } from './testing/read-layout.ts'
import { parseHtmlRows } from './text/html-rows.ts'
import { openTypesetDocument } from './text/open-typeset-document.ts'
import { typesetRows } from './text/typeset.ts'

const PARAMETERS = { seed: 17, numRuns: 150 }
const ROWS = [
  ['Region', 'Units', 'Revenue'],
  ['North', '120', '4,500'],
  ['South', '85', '3,210'],
]
const CSV = Buffer.from(ROWS.map((row) => row.join(';')).join('\n'))

/** Every box is finite, no word is in two cells, and every field refers to words of the page. */
function expectValidPage(page: Page): void {
  const boxes = [...page.words.map(({ box }) => box), ...(page.rules ?? [])]
  expect(boxes.flatMap(Object.values).every(Number.isFinite)).toBe(true)
  const tables = findPageTables(page, 1)
  const cellSpans = tables.flatMap((table) => table.cellSpans.flat()).sort((a, b) => a.from - b.from)
  expect(cellSpans.filter(({ from }, index) => from < (cellSpans[index - 1]?.to ?? 0))).toEqual([])
  const spans = mergeTableFields(page, tables).flatMap(({ value, left, above }) => [value, left ?? [], above].flat())
  expect(spans.filter(({ from, to }) => !(from >= 0 && from < to && to <= page.words.length))).toEqual([])
  expect(cellSpans.every((span) => (findUnit(tables, span).scale ?? 1) >= 1)).toBe(true)
}

async function expectReadOrRejected(bytes: Uint8Array | string): Promise<void> {
  const pages = await readLayouts(bytes).catch((error: unknown) => {
    if (error instanceof PinpageError && error.code !== 'internal' && !error.retryable) return []
    throw error
  })
  pages.forEach(expectValidPage)
}

function joinTokens(tokens: readonly string[]): fc.Arbitrary<string> {
  return fc.array(fc.constantFrom(...tokens), { maxLength: 120, size: 'max' }).map((parts) => parts.join(''))
}

test('delimited text and Markdown', async () => {
  const text = joinTokens([
    ...',;\t\t"|\n\n\n -#\f',
    'sep=',
    'Name',
    'Unit price',
    '1,200',
    '3.5',
    '2024',
    '|---|---|\n',
    '**',
  ])
  await fc.assert(fc.asyncProperty(text, expectReadOrRejected), PARAMETERS)
})

test('HTML tables with any nesting and spans', async () => {
  const spans = ['rowspan="2"', 'rowspan="1e9"', 'rowspan="-1"', 'colspan="3"', 'colspan="1e9"', 'colspan="x"']
  const html = joinTokens([
    ...[
      'table',
      'tr',
      'tr',
      'td',
      'td',
      'th',
      'li',
      'ol',
      'p',
      'br',
      '/table',
      '/tr',
      '/td',
      ...spans.map((span) => `td ${span}`),
    ].map((tag) => `<${tag}>`),
    ...['Total ', 'in millions ', '1,200 ', '2024 '],
  ])
  await fc.assert(
    fc.asyncProperty(html, async (source) => {
      const format = openTypesetDocument({ pages: typesetRows(parseHtmlRows(`<table><tr>${source}`)), warnings: [] })
      const content = await format.readPage(1)
      expectValidPage(layOutPage({ ...content, words: normaliseWordFrames(content.words, content) }))
    }),
    { ...PARAMETERS, numRuns: 1000 },
  )
})

test.each([
  ['DOCX', async () => readFixture('invoice.docx')],
  [
    'XLSX',
    () => createWorkbook({ name: 'A', rows: ROWS, merges: [{ startRow: 1, endRow: 2, startCol: 0, endCol: 0 }] }),
  ],
  [
    'PPTX',
    () => createPresentation((file) => file.addSlide().addTable(ROWS.map((row) => row.map((text) => ({ text }))))),
  ],
])('%s with edited XML', async (_, createFile) => {
  // Word's default styles are 98% of the DOCX fixture's XML, and parsing them would dominate each run.
  const parts = unzipSync(await createFile(), { filter: ({ name }) => !name.startsWith('word/styles') })
  const names = Object.keys(parts).filter((name) =>
    /document|numbering|sheet|workbook|Strings|slide1|presentation\.xml/.test(name),
  )
  const replacements = fc.constantFrom('', '"-1"', '"0"', '"999999999"', '"x"', '<a>', '</a>')
  const edits = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(), replacements), { minLength: 1, maxLength: 4 })
  await fc.assert(
    fc.asyncProperty(edits, (changes) => {
      const edited = { ...parts }
      for (const [name, index, replacement] of changes) {
        // The odd elements are attribute values and tags without attributes.
        const tokens = strFromU8(edited[name]!).split(/("[^"]*"|<[^\s>]*>)/)
        edited[name] = strToU8(tokens.toSpliced((index % tokens.length) | 1, 1, replacement).join(''))
      }
      return expectReadOrRejected(zipSync(edited, { level: 0 }))
    }),
    PARAMETERS,
  )
})

test.each([
  ['EML', () => createEml({ html: '<p>See the table.</p>', attachments: [{ filename: 'sales.csv', content: CSV }] })],
  ['MSG', async () => createMsg('See the table.', { name: 'sales.csv', bytes: new Uint8Array(CSV) })],
])('%s with overwritten bytes', async (_, createFile) => {
  const original = await createFile()
  const edits = fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255)), { maxLength: 8 })
  await fc.assert(
    fc.asyncProperty(edits, (changes) => {
      const bytes = new Uint8Array(original)
      for (const [index, value] of changes) bytes[index] = value
      return expectReadOrRejected(bytes)
    }),
    PARAMETERS,
  )
})
