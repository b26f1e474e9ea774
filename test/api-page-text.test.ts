import { execFile } from 'node:child_process'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { getTextBox, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { createKey } from '../packages/service/api-keys.ts'
import { ROOT } from './testing/programs.ts'
import {
  createFormRequest,
  createInvoice,
  createInvoiceLines,
  createPdf,
  PASSWORD,
  QUESTION,
  readLockedInvoice,
  useService,
} from './testing/service.ts'

const { serve } = useService()

const TOTAL_QUESTION = 'What is the total due?'

test("returns a page's text with the box and line of each word", async () => {
  const { client, call } = await serve()
  const lines = createInvoiceLines('INV-2041')
  const { id } = await client.upload(await createPdf([['Cover'], lines]))
  const { words, ...page } = await client.getPageText(id, 2)
  expect(page).toEqual({ page: 2, width: 612, height: 792, text: lines.join('\n') })
  expect(words.map(({ text }) => text)).toEqual(lines.join(' ').split(' '))
  const box = Object.entries(getTextBox(layOutLines(lines)[1]!, 'Harbour'))
  expect(words[4]).toEqual({
    text: 'Harbour',
    line: 1,
    box: Object.fromEntries(box.map(([name, value]) => [name, expect.closeTo(value, 2)])),
  })

  for (const [number, status] of Object.entries({ 0: 404, 3: 404, first: 400 })) {
    expect((await call(`/v1/documents/${id}/pages/${number}/text`)).status).toBe(status)
  }
})

test("a locked PDF's text needs its password", async () => {
  const { client } = await serve()
  const { id } = await client.upload(await readLockedInvoice(), { password: PASSWORD })
  expect((await client.getPageText(id, 1, { password: PASSWORD })).text).toContain('INV-2041')
  await expect(client.getPageText(id, 1)).rejects.toMatchObject({ code: 'password_required' })
})

test('answers several questions in one call, with an upload and from a collection', async () => {
  const { client, call } = await serve()
  const bytes = await createInvoice()
  function askFile(questions: string[], fields?: Record<string, string>) {
    const request = createFormRequest(bytes, fields)
    for (const question of questions) (request.body as FormData).append('questions', question)
    return call('/v1/ask', request)
  }
  const answers = [{ answer: 'INV-2041' }, { answer: '$3,210.00' }]
  expect((await askFile([QUESTION, TOTAL_QUESTION])).body).toMatchObject({ answers })
  expect((await askFile([QUESTION])).body).toMatchObject({ answers: answers.slice(0, 1) })
  expect((await askFile([QUESTION], { question: QUESTION })).status).toBe(400)
  expect((await askFile(new Array(51).fill(QUESTION))).status).toBe(413)
  expect(await client.askCollectionMany('all', [QUESTION, TOTAL_QUESTION])).toMatchObject(answers)
})

test('the Python example uploads a file, asks it and reads a page', async () => {
  const { url, store } = await serve()
  const file = join(await createTemporaryDirectory(), 'invoice.pdf')
  await writeFile(file, await createInvoice())
  const env = { ...process.env, no_proxy: '*', PINPAGE_SERVER: url, PINPAGE_KEY: await createKey('acme', store) }
  const args = [join(ROOT, 'examples/ask.py'), file, QUESTION, TOTAL_QUESTION]
  const { stdout } = await promisify(execFile)('python3', args, { env })
  expect(stdout.trim().split('\n')).toEqual([
    `${QUESTION} INV-2041 (page 1)`,
    `${TOTAL_QUESTION} $3,210.00 (page 1)`,
    expect.stringMatching(/^Page 1 starts with \[\{"text": "Invoice", "box": \{"left"/),
  ])
})
