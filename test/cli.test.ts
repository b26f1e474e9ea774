import { copyFile, mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { runPinpage, runServe } from './testing/command.ts'

const SAMPLE = resolve('samples/agreement.pdf')
const createInvoice = (number: string) =>
  createTestPdf([layOutLines([`Invoice number: ${number}`, 'Amount due: $3,210.00'])])

/** A working directory with its own store. */
async function createWorkspace(variables = {}) {
  const cwd = await createTemporaryDirectory()
  const env = { PINPAGE_STORE: join(cwd, 'store'), PINPAGE_MODE: 'fast', ...variables }
  const pinpage = (...args: string[]) => runPinpage(args, env, cwd)
  return { pinpage, path: (name: string) => join(cwd, name) }
}

const parseJsonLines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

test('ask prints the answer, its page and its line, and can save an image of it', async () => {
  const { pinpage, path } = await createWorkspace()
  const { status, stdout } = await pinpage('ask', 'What is the agreement number?', SAMPLE, '--highlight', 'out.png')
  expect(stdout).toContain('MSA-2025-0417\n  Page 1: Agreement number: MSA-2025-0417\n')
  expect(status).toBe(0)
  expect(await sharp(path('out.png')).metadata()).toMatchObject({ format: 'png', height: 1600 })
})

test('ask names the nearest pages and exits with 1 when it finds nothing', async () => {
  const { status, stdout } = await (await createWorkspace()).pinpage('ask', 'What is the IBAN?', SAMPLE)
  expect(stdout).toMatch(/^No answer found\.\n {2}Nearest pages: \d, \d, \d\.\n$/)
  expect(status).toBe(1)
})

test('ask answers for each file, continues after an invalid one, and can join them', async () => {
  const { pinpage, path } = await createWorkspace()
  await writeFile(path('a.pdf'), await createInvoice('A-1001'))
  await writeFile(path('b.txt'), await createInvoice('B-2002'))
  const each = await pinpage('ask', '--json', 'invoice number', 'a.pdf', 'gone.pdf', 'b.txt')
  expect(parseJsonLines(each.stdout)).toMatchObject([
    { file: 'a.pdf', answer: 'A-1001' },
    { file: 'b.txt', answer: 'B-2002' },
  ])
  expect(each).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('pinpage: gone.pdf: There is no such file.\n'),
  })
  const joined = await pinpage('ask', '--json', '--join', '--pages', '2', 'invoice number', 'a.pdf', 'b.txt')
  expect(parseJsonLines(joined.stdout)).toMatchObject([{ answer: 'B-2002', pages: [2] }])
})

test.each([
  ['an empty file', new Uint8Array(), 'Who?', /empty/],
  ['a damaged file', Buffer.from('%PDF-1.7\n1 0 obj <<'), 'Who?', /damaged|cut short|truncated/],
  ['an unsupported file', Buffer.from('7f454c46020101000000000000000000', 'hex'), 'Who?', /reads|supported/],
  ['an empty question', Buffer.from('Some text.'), ' ', /question is empty/],
])('%s gets one line and status 2, and leaves nothing stored', async (_, bytes, question, message) => {
  const { pinpage, path } = await createWorkspace()
  await writeFile(path('file.pdf'), bytes)
  const { status, stdout, stderr } = await pinpage('ask', question, 'file.pdf')
  expect({ status, stdout, lines: stderr.trim().split('\n') }).toEqual({
    status: 2,
    stdout: '',
    lines: [expect.stringMatching(message)],
  })
  expect(await readdir(path(''))).toEqual(['file.pdf'])
})

test.each([
  [['ask', 'Who?', '--highlight', 'a.pdf', SAMPLE], /a\.pdf: its name must end in \.png/],
  [['ask', 'Who?', 'a.pdf', '--highlight', 'gone/out.png'], /its directory does not exist/],
  [['eval', 'set.jsonl', '--predictions', 'empty'], /empty: it is a directory/],
  [['ask', 'a.pdf', 'Who?'], /question comes first/],
  [['index', 'empty'], /no files in empty/],
])('%j is rejected before any work', async (args, message) => {
  const { pinpage, path } = await createWorkspace()
  await copyFile(SAMPLE, path('a.pdf'))
  await mkdir(path('empty'))
  expect(await pinpage(...args)).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(message) })
  expect((await readFile(path('a.pdf'))).equals(await readFile(SAMPLE))).toBe(true)
})

test('bad usage and a bad setting exit with 2, and help with 0', async () => {
  const { pinpage } = await createWorkspace({ PINPAGE_THRESHOLD: 'high' })
  expect((await pinpage('ask', 'Who?')).status).toBe(2)
  expect(await pinpage('ask', 'Who?', SAMPLE)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('PINPAGE_THRESHOLD'),
  })
  expect(await pinpage('--help')).toMatchObject({ status: 0, stdout: expect.stringContaining('Usage: pinpage') })
})

test('batch gives a line for each line, and eval scores the same questions', async () => {
  const { pinpage, path } = await createWorkspace()
  await mkdir(path('set'))
  await writeFile(path('set/a.pdf'), await createInvoice('A-1001'))
  const questions = [
    {
      id: 'a',
      files: ['a.pdf'],
      question: 'What is the invoice number?',
      answerable: true,
      answers: ['A-1001'],
      pages: [1],
    },
    { id: 'b', files: ['gone.pdf'], question: 'What is the amount due?', answerable: true, answers: ['1'], pages: [1] },
    { id: 'c', files: [path('set/a.pdf')], question: 'What is the IBAN?', answerable: false, answers: [], pages: [] },
  ]
  await writeFile(path('set/mixed.jsonl'), `\ufeff${questions.map((line) => JSON.stringify(line)).join('\r\n\r\n')}`)
  const answers = parseJsonLines((await pinpage('batch', 'set/mixed.jsonl')).stdout)
  expect(answers).toMatchObject([
    { id: 'a', answer: 'A-1001' },
    { id: 'b', error: { code: 'not_found', retryable: false } },
    { id: 'c', answered: false, indexMs: 0 },
  ])
  expect(answers[0].indexMs).toBeGreaterThan(0)
  expect(parseJsonLines((await pinpage('eval', 'set/mixed.jsonl')).stdout)).toMatchObject([
    { set: 'mixed', right: 50, precision: 100, refused: 100 },
  ])
})

test('batch --csv gives a row for each file in a directory', async () => {
  const { pinpage, path } = await createWorkspace()
  await mkdir(path('in'))
  await writeFile(path('in/a.pdf'), await createInvoice('A-1001'))
  await writeFile(path('in/b.pdf'), '')
  await writeFile(path('questions.txt'), 'amount due\r\n\r\n')
  expect((await pinpage('batch', '--questions', 'questions.txt', '--csv', 'in')).stdout.split('\n')).toEqual([
    '\ufefffile,amount due,amount due (value),amount due (confidence),amount due (page),notes,error',
    expect.stringMatching(/^in\/a\.pdf,"\$3,210\.00",3210,[\d.]+,1,,$/),
    'in/b.pdf,,,,,,in/b.pdf: The file is empty.',
    '',
  ])
})

test('index stores a file once under any name, and cache lists and removes it', async () => {
  const { pinpage, path } = await createWorkspace()
  await copyFile(SAMPLE, path('copy.pdf'))
  const [first, second] = parseJsonLines((await pinpage('index', '--json', SAMPLE, 'copy.pdf')).stdout)
  expect([first, second]).toMatchObject([
    { cached: false, pageCount: 3 },
    { cached: true, id: first.id },
  ])
  expect((await pinpage('cache', 'list')).stdout).toMatch(new RegExp(`^${first.id} +3 pages .* agreement.pdf\n$`))
  expect((await pinpage('cache', 'remove', first.id.slice(0, 8))).status).toBe(0)
  expect(await readdir(path('store'))).toEqual(['.scratch'])
})

test('--server uses a deployment, and stores nothing here', async () => {
  const { url } = await runServe({ PINPAGE_STORE: await createTemporaryDirectory() })
  const { pinpage, path } = await createWorkspace()
  const { stdout } = await pinpage(
    'ask',
    '--server',
    url,
    '--json',
    '--highlight',
    'out.png',
    'agreement number',
    SAMPLE,
  )
  expect(parseJsonLines(stdout)).toMatchObject([{ answer: 'MSA-2025-0417' }])
  expect(await readdir(path(''))).toEqual(['out.png'])
  expect((await readFile(path('out.png'))).subarray(1, 4).toString()).toBe('PNG')
})
