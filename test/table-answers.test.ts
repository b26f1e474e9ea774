import { range } from 'es-toolkit'
import { describe, expect, test } from 'vitest'
import { ask } from '../packages/core/ask/ask.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { createScan } from '../packages/documents/testing/create-scan.ts'
import { layOutTable } from '../packages/documents/testing/lay-out-table.ts'
import { useService } from './testing/service.ts'

const { getEngine } = useService()

const MERGED_ROWS = [
  ['Depot', 'Vehicle', 'Daily rate', 'Deposit'],
  ['Leeds', 'Van', '£62', '£250'],
  ['^', 'Truck', '£118', '£500'],
  ['^', 'Minibus', '£95', '£400'],
  ['Bristol', 'Van', '£68', '£275'],
  ['^', 'Truck', '£126', '£550'],
  ['^', 'Minibus', '£99', '£425'],
]
const MERGED_HEADINGS = [
  ['Region', '2024', '<', '2025', '<'],
  ['^', 'Units', 'Revenue', 'Units', 'Revenue'],
  ['North', '120', '4,500', '135', '5,120'],
  ['South', '85', '3,210', '97', '3,640'],
  ['East', '240', '9,875', '228', '9,310'],
]
const WRAPPED_CELLS = [
  ['Service', 'Provider', 'Annual\nfee'],
  ['Cleaning of the\nexternal windows', 'Brightside Facility\nServices Ltd', '$4,200'],
  ['Cleaning of the\nkitchen', 'Harlow and Sons', '$2,900'],
  ['Lift inspection and\nemergency repair', 'Northern Vertical\nTransport Group', '$7,350'],
  ['Garden care', 'Greenway', '$1,800'],
]

/** The threshold is below the default, as mode `fast` is less certain than the default mode, which would ask T5. */
async function askFile(bytes: Uint8Array, question: string) {
  const engine = { ...getEngine(), settings: { ...getEngine().settings, threshold: 0.3 } }
  return ask({ documents: [await indexBytes(bytes, engine)], question, engine, mode: 'fast' })
}

function createTablePdf(tables: ReturnType<typeof layOutTable>[], isRuled: boolean) {
  return createTestPdf(
    tables.map(({ texts }) => texts),
    { edit: (page, index) => isRuled && tables[index]!.drawRules(page) },
  )
}

describe.each([
  ['ruled', true],
  ['unruled', false],
])('in a table that is %s', (_, isRuled) => {
  test.each([
    ['a merged row heading', MERGED_ROWS, 1, 'What is the deposit for a van in Bristol?', '£275'],
    ["a year's merged column heading", MERGED_HEADINGS, 2, 'How many units did East sell in 2025?', '228'],
    ['a wrapped label', WRAPPED_CELLS, 1, 'What is the annual fee for the external windows?', '$4,200'],
    [
      'a wrapped value',
      WRAPPED_CELLS,
      1,
      'Who is the provider of emergency repair?',
      'Northern Vertical Transport Group',
    ],
  ])('reads %s', async (_, rows, headerRowCount, question, expected) => {
    const pdf = await createTablePdf([layOutTable(rows, { headerRowCount })], isRuled)
    expect((await askFile(pdf, question)).answer).toBe(expected)
  })

  test('reads the headings from two pages earlier', async () => {
    const createRows = (page: number) =>
      range(4).map((row) => [`Site ${page}${row}`, `${page}${row}1`, `$${page},${row}00`])
    const tables = [
      layOutTable([['Branch', 'Staff', 'Rent'], ...createRows(1)]),
      layOutTable(createRows(2), { headerRowCount: 0 }),
      layOutTable([...createRows(3), ['Stroud', '48', '$6,817'], ['Truro', '27', '$2,304']], { headerRowCount: 0 }),
    ]
    const answer = await askFile(await createTablePdf(tables, isRuled), 'What is the rent of the Stroud branch?')
    expect(answer).toMatchObject({ answer: '$6,817', citations: [{ page: 3 }] })
  })
})

test.each([
  ['What was the revenue in 2024?', { type: 'amount', amount: 7950, currency: '$', scale: 1e6 }],
  ['What were the earnings per share in 2025?', { type: 'amount', amount: 2.41 }],
])('applies the scale of a caption to totals only: %s', async (question, expected) => {
  const { texts } = layOutTable([
    ['', '2025', '2024'],
    ['Revenue', '8,412', '7,950'],
    ['Cost of sales', '5,230', '4,987'],
    ['Earnings per share', '2.41', '2.08'],
  ])
  const caption = { text: '(in millions of dollars, except per share amounts)', x: 60, y: 105, size: 10 }
  expect((await askFile(await createTestPdf([[caption, ...texts]]), question)).value).toEqual(expected)
})

test('reads a sideways table and the upright text of the same scan', async () => {
  const prose = layOutLines(
    range(6).map(() => 'The rates in this appendix were agreed in March.'),
    { y: 60 },
  )
  const sideways = layOutTable(MERGED_ROWS, { top: 200 }).texts.map((text) => ({
    ...text,
    x: text.y,
    y: 792 - text.x,
    angle: -90,
  }))
  const scan = await createScan(await createTestPdf([[...prose, ...sideways]]))
  expect((await askFile(scan, 'What is the deposit for a truck in Bristol?')).answer).toBe('£550')
  expect((await askFile(scan, 'In which month were the rates in this appendix agreed?')).answer).toBe('March')
})
