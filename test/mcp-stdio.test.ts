import { once } from 'node:events'
import { mkdir, realpath, symlink, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { range } from 'es-toolkit'
import sharp from 'sharp'
import { expect, onTestFinished, test, vi } from 'vitest'
import { sha256Hex } from '../packages/core/bytes.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { runPinpage } from './testing/command.ts'
import { connectMcp, PROTOCOL_MODES } from './testing/mcp-client.ts'
import { COMMAND, startProgram } from './testing/programs.ts'
import { createInvoice, createPdf, PASSWORD, QUESTION, readLockedInvoice } from './testing/service.ts'

async function createFiles(files: Record<string, string | Uint8Array>) {
  const directory = await realpath(await createTemporaryDirectory())
  for (const [name, contents] of Object.entries(files)) {
    await mkdir(dirname(join(directory, name)), { recursive: true })
    await writeFile(join(directory, name), contents)
  }
  return directory
}

function connect(directories: string[], store: string, mode: (typeof PROTOCOL_MODES)[number]) {
  const env = { ...process.env, PINPAGE_STORE: store } as Record<string, string>
  const args = [COMMAND, 'mcp', '--mode', 'fast', ...directories]
  return connectMcp(new StdioClientTransport({ command: process.execPath, args, env }), mode)
}

test('lists, asks, searches, reads and extracts the files of a directory', async () => {
  const rows = [
    ['Region', 'Units', 'Revenue'],
    ['North', '120', '4,500'],
    ['South', '85', '3,210'],
    ['East', '240', '9,875'],
  ]
  const tablePage = rows.flatMap((cells, row) =>
    cells.map((text, column) => ({ text, x: 72 + 130 * column, y: 160 + 20 * row })),
  )
  const denseLines = range(200).map((line) => `Line ${line} ${'filler '.repeat(20).trim()}`)
  const directory = await createFiles({
    'bills/invoice.pdf': await createInvoice(),
    'locked.pdf': await readLockedInvoice(),
    'report.pdf': await createTestPdf([
      [...layOutLines(['Sales rose in every region.']), ...tablePage],
      layOutLines(denseLines, { y: 50, size: 1.7 }),
    ]),
  })
  const [invoice, locked, report] = ['bills/invoice.pdf', 'locked.pdf', 'report.pdf'].map((name) =>
    join(directory, name),
  )
  const { client, tools, call } = await connect([directory], await createTemporaryDirectory(), 'legacy')
  expect(tools.map(({ name, outputSchema }) => [name, outputSchema?.type])).toEqual(
    ['list', 'ask', 'search', 'read', 'extract'].map((name) => [name, 'object']),
  )
  expect(tools[1]!.inputSchema.properties!.document).toHaveProperty('description')

  const firstPage = await call('list', { limit: 2 })
  expect(firstPage.documents).toEqual([invoice, locked].map((file) => ({ file, status: 'not_indexed' })))
  expect(await call('list', { cursor: firstPage.next })).toMatchObject({ documents: [{ file: report }], next: null })

  const onprogress = vi.fn()
  const answer = await call('ask', { question: 'What is the total due on invoice INV-2041?' }, { onprogress })
  expect(answer).toMatchObject({ answer: '$3,210.00', file: invoice, citations: [{ page: 1 }] })
  expect(onprogress).toHaveBeenCalledWith(expect.objectContaining({ message: 'Indexing: 3/3 files' }))
  expect((await call('list')).documents).toMatchObject([
    { id: answer.document, status: 'ready', pageCount: 1 },
    { status: 'failed' },
    { status: 'ready', pageCount: 2 },
  ])
  for (const document of [invoice, 'bills/invoice.pdf', 'invoice.pdf', answer.document]) {
    expect(await call('ask', { question: QUESTION, document })).toMatchObject({ answer: 'INV-2041', file: invoice })
  }
  expect(await call('search', { query: 'sales by region', limit: 1 })).toMatchObject({
    results: [{ file: report, page: 1 }],
    warnings: [expect.stringContaining('locked.pdf')],
  })
  expect((await call('search', { query: 'sales', collection: 'bills' })).results).toMatchObject([{ file: invoice }])
  const schema = { type: 'object', properties: { invoiceNumber: { type: 'string' } } }
  expect((await call('extract', { document: invoice, schema })).data).toEqual({ invoiceNumber: 'INV-2041' })

  const first = await call('read', { document: report })
  expect(first).toMatchObject({ pageCount: 2, pages: [{ page: 1 }], next: { pages: '2', offset: 0 } })
  expect(first.pages[0].markdown).toBe(
    `Sales rose in every region.\n\n${rows
      .toSpliced(1, 0, ['---', '---', '---'])
      .map((cells) => `| ${cells.join(' | ')} |`)
      .join('\n')}`,
  )
  const second = await call('read', { document: report, ...first.next })
  const third = await call('read', { document: report, ...second.next })
  expect(second.pages[0].markdown.length).toBeLessThanOrEqual(20_000)
  expect(third.next).toBeNull()
  expect((second.pages[0].markdown + third.pages[0].markdown).split(/\n+/)).toEqual(denseLines)

  const { content } = await client.callTool({ name: 'read', arguments: { document: report, format: 'image' } })
  const image = Buffer.from((content[1] as { data: string }).data, 'base64')
  expect(await sharp(image).metadata()).toMatchObject({ format: 'jpeg', height: 1568 })

  expect((await call('read', { document: locked, password: PASSWORD })).pages[0].markdown).toContain('INV-2041')
  for (const [name, input, code] of [
    ['read', { document: locked }, 'password_required'],
    ['read', { document: report, pages: '3' }, 'invalid_request'],
    ['read', { document: report, offset: 9999 }, 'invalid_request'],
    ['ask', { question: QUESTION, pages: '1' }, 'invalid_request'],
    ['ask', { question: 'x'.repeat(1001) }, 'too_large'],
    ['extract', { document: invoice, schema: 'unknown' }, 'invalid_request'],
  ] as const) {
    expect((await call(name, input)).error).toMatchObject({ code, retryable: false })
  }
})

test('serves only the visible files of its directories', async () => {
  const outside = await createPdf([['Invoice number: OUTSIDE-1']])
  const base = await createFiles({
    'served/a/notes.txt': 'Invoice number: INV-1',
    'served/.hidden/notes.txt': 'Invoice number: HIDDEN-1',
    'second/b/notes.txt': 'Invoice number: INV-2',
    'served-sibling/outside.pdf': outside,
  })
  const resolvePath = (name: string) => join(base, name)
  await symlink(resolvePath('served-sibling/outside.pdf'), resolvePath('served/file-link.pdf'))
  await symlink(resolvePath('served-sibling'), resolvePath('served/directory-link'))
  await symlink(resolvePath('served/a/notes.txt'), resolvePath('served/inner-link.txt'))
  await symlink(resolvePath('served'), resolvePath('root-link'))
  const store = await createTemporaryDirectory()
  expect((await runPinpage(['index', resolvePath('served-sibling')], { PINPAGE_STORE: store })).status).toBe(0)
  const { call } = await connect(['root-link', 'second'].map(resolvePath), store, PROTOCOL_MODES[1])

  const files = ['second/b/notes.txt', 'served/a/notes.txt'].map(resolvePath)
  expect((await call('list')).documents).toMatchObject(files.map((file) => ({ file })))
  const { results } = await call('search', { query: 'invoice number' })
  expect(results.map(({ file }: { file: string }) => file).sort()).toEqual(files)
  for (const document of [
    '../served-sibling/outside.pdf',
    resolvePath('served-sibling/outside.pdf'),
    'file-link.pdf',
    'directory-link/outside.pdf',
    '.hidden/notes.txt',
    'a',
    'a\0',
    await sha256Hex(outside),
  ]) {
    expect((await call('read', { document })).error).toMatchObject({ code: 'not_found' })
  }
  for (const collection of ['..', 'directory-link', '.hidden']) {
    expect((await call('search', { query: 'invoice', collection })).error).toMatchObject({ code: 'not_found' })
  }
  expect((await call('read', { document: 'inner-link.txt' })).file).toBe(files[1])
  expect((await call('read', { document: 'notes.txt' })).error.message).toContain(files.join(', '))
})

test('writes only protocol to stdout, and exits when stdin closes', async () => {
  const directory = await createTemporaryDirectory()
  const logOnSignal = 'data:text/javascript,process.on("SIGUSR2", () => console.log("stray output"))'
  const args = ['--import', logOnSignal, COMMAND, 'mcp', directory]
  const { child, output, stop } = startProgram(process.execPath, args, { PINPAGE_STORE: join(directory, '.store') })
  onTestFinished(() => stop())
  let stdout = ''
  child.stdout!.on('data', (data) => (stdout += data))
  child.stdin!.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' })}\n`)
  await once(child.stdout!, 'data')
  child.kill('SIGUSR2')
  await vi.waitUntil(() => output().includes('stray output'), { timeout: 60_000 })
  child.stdin!.end()
  expect(await once(child, 'close')).toEqual([0, null])
  expect(JSON.parse(stdout)).toEqual({ jsonrpc: '2.0', id: 1, result: {} })

  expect(await runPinpage(['mcp', join(directory, 'missing')])).toMatchObject({ status: 2, stdout: '' })
})
