import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { range } from 'es-toolkit'
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import { degrees, grayscale, type PDFPage } from 'pdf-lib'
import { expect, test, vi } from 'vitest'
import { createEngine } from '../packages/core/engine.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import { extractTables, loadTables } from '../packages/core/tables/load-tables.ts'
import { toTextRows } from '../packages/core/tables/table.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createTestPdf, layOutLines, type Text } from '../packages/documents/testing/create-pdf.ts'
import { createScan } from '../packages/documents/testing/create-scan.ts'
import { readFixture } from '../packages/documents/testing/invoice.ts'
import { layOutTable } from '../packages/documents/testing/lay-out-table.ts'
import { runPinpage } from './testing/command.ts'
import { PASSWORD, readLockedInvoice, useService } from './testing/service.ts'

const { serve, getEngine } = useService()

const HEADER = ['Region', 'Units', 'Revenue']
const ROWS = [
  ['North', '120', '4,500'],
  ['South', '85', '3,210'],
  ['East', '240', '9,875'],
  ['West', '64', '2,040'],
]

function layOutRows(rows: string[][], top = 100): Text[] {
  return rows.flatMap((cells, row) =>
    cells.flatMap((text, column) => (text ? [{ text, x: 72 + 130 * column, y: top + 20 * row }] : [])),
  )
}

async function fetchTables(bytes: Uint8Array) {
  const { client } = await serve()
  return client.getTables((await client.upload(bytes)).id)
}

test('a watermark does not join the rows that it crosses', async () => {
  const pdf = await createTestPdf([[...layOutRows([HEADER, ...ROWS]), { text: 'DRAFT', x: 110, y: 165, size: 60 }]])
  expect((await extractTables(pdf, getEngine())).map(toTextRows)).toEqual([[HEADER, ...ROWS]])
})

test('reads merged and wrapped cells from ruling lines', async () => {
  const drawRules = (page: PDFPage): void => {
    for (const [x, top, width, height] of [
      [66, 86, 130, 40],
      [196, 86, 260, 20],
      [196, 106, 130, 20],
      [326, 106, 130, 20],
      [66, 126, 130, 40],
      [196, 126, 130, 40],
      [326, 126, 130, 40],
    ] as const)
      page.drawRectangle({ x, y: 792 - top - height, width, height, borderWidth: 0.5, borderColor: grayscale(0) })
  }
  const texts = layOutRows([['Region', 'Sales'], ['', 'Units', 'Revenue'], ['North', '120', '4,500'], ['America']])
  const [table] = await fetchTables(await createTestPdf([texts], { edit: drawRules }))
  expect(table).toMatchObject({ pages: [1], headerRowCount: 2 })
  expect(table!.cells.slice(0, 2)).toEqual([
    { row: 0, column: 0, rowSpan: 2, columnSpan: 1, text: 'Region' },
    { row: 0, column: 1, rowSpan: 1, columnSpan: 2, text: 'Sales' },
  ])
  expect(toTextRows(table!)[2]).toEqual(['North America', '120', '4,500'])
})

test('reads a merged heading from alignment', async () => {
  const texts = [{ text: 'Year ended', x: 250, y: 82 }, ...layOutRows([['Region', '2025', '2024'], ...ROWS])]
  const [table] = await fetchTables(await createTestPdf([texts]))
  expect(table!.headerRowCount).toBe(2)
  expect(table!.cells).toContainEqual({ row: 0, column: 1, rowSpan: 1, columnSpan: 2, text: 'Year ended' })
})

test.each([
  ['with', [HEADER]],
  ['without', []],
])('joins a table over pages %s repeated headings', async (_, repeated) => {
  const pdf = await createTestPdf([layOutRows([HEADER, ...ROWS], 640), layOutRows([...repeated, ...ROWS])])
  const tables = await fetchTables(pdf)
  expect(tables.map(({ pages }) => pages)).toEqual([[1, 2]])
  expect(toTextRows(tables[0]!)).toEqual([HEADER, ...ROWS, ...ROWS])
})

test('keeps tables with different headings apart, and finds none in prose', async () => {
  const prose = layOutLines(range(6).map(() => 'The supplier shall deliver the goods within 30 days of the order.'))
  const pdf = await createTestPdf([
    layOutRows([HEADER, ...ROWS]),
    layOutRows([['Area', 'Staff', 'Cost'], ...ROWS]),
    prose,
  ])
  expect((await fetchTables(pdf)).map(({ pages }) => pages)).toEqual([[1], [2]])
})

test.each([0, 90])('reads a scan that is rotated by %i degrees', async (angle) => {
  const pdf = await createTestPdf([layOutRows([HEADER, ...ROWS])], { edit: (page) => page.setRotation(degrees(angle)) })
  expect((await fetchTables(await createScan(pdf))).map(toTextRows)).toEqual([[HEADER, ...ROWS]])
})

test('reads a skewed scan', async () => {
  const texts = layOutRows([HEADER, ...ROWS]).map((text) => ({
    ...text,
    y: text.y + text.x * Math.tan(Math.PI / 90),
    angle: 2,
  }))
  expect((await fetchTables(await createScan(await createTestPdf([texts])))).map(toTextRows)).toEqual([
    [HEADER, ...ROWS],
  ])
})

test('reads the merged and wrapped cells of a scan from its ruling lines', async () => {
  const { texts, drawRules } = layOutTable([
    HEADER,
    ['North', 'Hardware\nSoftware', '4,500'],
    ['^', 'Services', '3,210'],
    ROWS[2]!,
  ])
  const [table] = await fetchTables(await createScan(await createTestPdf([texts], { edit: drawRules })))
  expect(table!.cells).toContainEqual({ row: 1, column: 0, rowSpan: 2, columnSpan: 1, text: 'North' })
  expect(toTextRows(table!)[1]).toEqual(['North', 'Hardware Software', '4,500'])
})

test("reads a DOCX table's spans from its markup", async () => {
  const createCell = (text: string, properties = '') =>
    `<w:tc><w:tcPr>${properties}</w:tcPr><w:p><w:r><w:t>${text}</w:t></w:r></w:p></w:tc>`
  const rows = [
    [createCell('Region', '<w:vMerge w:val="restart"/>'), createCell('Sales', '<w:gridSpan w:val="2"/>')],
    [createCell('', '<w:vMerge/>'), createCell('Units'), createCell('Revenue')],
    ...ROWS.map((row) => row.map((text) => createCell(text))),
  ].map((cells) => `<w:tr>${cells.join('')}</w:tr>`)
  const parts = unzipSync(readFixture('invoice.docx'))
  const xml = strFromU8(parts['word/document.xml']!).replace(
    /<w:body>.*<\/w:body>/s,
    `<w:body><w:tbl>${rows.join('')}</w:tbl></w:body>`,
  )
  const tables = await fetchTables(zipSync({ ...parts, 'word/document.xml': strToU8(xml) }))
  expect(tables.map(toTextRows)).toEqual([[['Region', 'Sales', ''], ['', 'Units', 'Revenue'], ...ROWS]])
  expect(tables[0]!.cells.slice(0, 2)).toMatchObject([
    { rowSpan: 2, columnSpan: 1 },
    { rowSpan: 1, columnSpan: 2 },
  ])
})

test("reads a sheet's own cells, over all its pages", async () => {
  const rows = [HEADER, ...range(120).map((index) => [`site ${index}`, index % 3 ? String(index) : '', 'not known'])]
  const tables = await fetchTables(Buffer.from(rows.map((row) => row.join(',')).join('\n')))
  expect(tables.map(toTextRows)).toEqual([rows])
})

test('the API escapes formulas in CSV, and rejects an unknown format or document', async () => {
  const { client, url } = await serve()
  const { id } = await client.upload(await createTestPdf([layOutRows([HEADER, ['=1+1', '-5', '1,000'], ...ROWS])]))
  const csv = await client.getTablesCsv(id)
  expect(csv.type).toMatch(/^text\/csv/)
  expect((await csv.text()).split('\n').slice(0, 2)).toEqual(['Region,Units,Revenue', `'=1+1,'-5,"1,000"`])
  expect((await fetch(`${url}/v1/documents/${id}/tables?format=xml`)).status).toBe(400)
  await expect(client.getTables('0'.repeat(64))).rejects.toMatchObject({ code: 'not_found' })
})

test('tables are stored on first use, and a later process reads them without opening the file', async () => {
  const engine = createEngine({ ...getEngine(), store: createMemoryStore() })
  const listTableKeys = async () =>
    (await Array.fromAsync(engine.store.list(''))).filter(({ key }) => key.includes('/tables-'))
  const document = await indexBytes(await createTestPdf([layOutRows([HEADER, ...ROWS])]), engine)
  expect(await listTableKeys()).toEqual([])
  const tables = await loadTables(document, engine)
  expect(await listTableKeys()).toHaveLength(1)
  const open = vi.fn()
  expect(await loadTables(document, createEngine({ ...engine, opener: { ...engine.opener, open } }))).toEqual(tables)
  expect(open).not.toHaveBeenCalled()
})

test('a file gives the same tables before it is indexed, and nothing is stored', async () => {
  const engine = createEngine({ ...getEngine(), store: createMemoryStore() })
  const bytes = await createTestPdf([layOutRows([HEADER, ...ROWS])])
  const tables = await extractTables(bytes, engine)
  expect(tables.map(toTextRows)).toEqual([[HEADER, ...ROWS]])
  expect(await Array.fromAsync(engine.store.list(''))).toEqual([])
  await indexBytes(bytes, engine)
  const open = vi.fn()
  expect(await extractTables(bytes, createEngine({ ...engine, opener: { ...engine.opener, open } }))).toEqual(tables)
  expect(open).not.toHaveBeenCalled()
  await expect(extractTables(await readLockedInvoice(), engine)).rejects.toMatchObject({ code: 'password_required' })
})

test("a locked PDF's tables need its password", async () => {
  const { client, store } = await serve()
  const { id } = await client.upload(await readLockedInvoice(), { password: PASSWORD })
  expect(await client.getTables(id, { password: PASSWORD })).toEqual([])
  const keys = (await Array.fromAsync(store.list(''))).map(({ key }) => key)
  expect(keys.filter((key) => key.includes('/tables-'))).toEqual([expect.stringContaining('/encrypted/')])
  await expect(client.getTables(id)).rejects.toMatchObject({ code: 'password_required' })
})

test('the command prints the same JSON lines locally and from a server, and CSV', async () => {
  const directory = await createTemporaryDirectory()
  const file = join(directory, 'sales.pdf')
  await writeFile(file, await createTestPdf([layOutRows([HEADER, ...ROWS])]))
  const runTables = (...args: string[]) =>
    runPinpage(['tables', file, ...args], { PINPAGE_STORE: join(directory, 'store') })
  const cells = [HEADER, ...ROWS].flatMap((texts, row) =>
    texts.map((text, column) => ({ row, column, rowSpan: 1, columnSpan: 1, text })),
  )
  expect(JSON.parse((await runTables('--json')).stdout)).toEqual({ file, pages: [1], cells })
  expect(JSON.parse((await runTables('--json', '--server', (await serve()).url)).stdout)).toEqual({
    file,
    pages: [1],
    cells,
  })
  expect((await runTables('--csv')).stdout).toContain('Region,Units,Revenue\nNorth,120,"4,500"\n')
  expect((await runTables()).stdout).toContain('North  | 120   | 4,500\n')
  expect((await runTables('--csv', '--json')).status).toBe(2)
  const emptyFile = join(directory, 'empty.pdf')
  await writeFile(emptyFile, '')
  expect(await runTables(emptyFile, '--json')).toMatchObject({
    stdout: expect.stringContaining('North'),
    stderr: expect.stringContaining(`${emptyFile}: The file is empty.`),
  })
})
