import { readdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { addNestedForms } from '../packages/documents/testing/edge-case-files.ts'
import { runServe } from './testing/command.ts'
import { type ResourceLimits, runWithLimits } from './testing/resource-limits.ts'
import {
  createFormRequest,
  createInvoice,
  createInvoiceLines,
  createLongReport,
  QUESTION,
  readResponse,
} from './testing/service.ts'

const pdf = await createLongReport()

async function createWorkspace() {
  const directory = await createTemporaryDirectory()
  await writeFile(join(directory, 'report.pdf'), pdf)
  const start = (limits?: ResourceLimits) => runWithLimits(['ask', '--json', QUESTION, 'report.pdf'], directory, limits)
  return {
    start,
    answer: async () => JSON.parse((await start().ended).stdout),
    stored: () => readdir(directory, { recursive: true }),
  }
}

let cachedAnswer: unknown
async function getExpectedAnswer() {
  cachedAnswer ??= await (await createWorkspace()).answer()
  expect(cachedAnswer).toMatchObject({ answer: 'INV-6600', citations: [{ page: 66 }] })
  return cachedAnswer
}

test.each([/source$/, /pages-\w+\/part/, /search-\w+\/part/])(
  'a command that is killed once it has stored %s leaves the next with a clean answer',
  async (object) => {
    const { start, answer, stored } = await createWorkspace()
    const { ended, kill } = start()
    const isStored = async () => (await stored().catch(() => [])).some((path) => object.test(path))
    await vi.waitUntil(isStored, { timeout: 100_000, interval: 5 })
    kill()
    expect(await ended).toMatchObject({ status: null, stdout: '' })
    expect(await answer()).toEqual(await getExpectedAnswer())
  },
)

test('two commands on one document both give a clean answer', async () => {
  const { answer } = await createWorkspace()
  expect(await Promise.all([answer(), answer()])).toEqual(Array(2).fill(await getExpectedAnswer()))
})

test('a truncated write is an error, and leaves the next command with a clean answer', async () => {
  const expected = await getExpectedAnswer()
  const { start, answer } = await createWorkspace()
  // The file size limit allows the source, but not the index.
  const { status, stdout, stderr } = await start({ fileKilobytes: Math.ceil(pdf.length / 1024) }).ended
  expect(status).toBe(2)
  expect(stdout + stderr).toMatch(/The store in .* failed/)
  expect(await answer()).toEqual(expected)
})

test('a server stops a page that hangs the parser, answers from the rest and keeps running', async () => {
  const variables = { PINPAGE_PAGE_SECONDS: '5', PINPAGE_DEADLINE_SECONDS: '150' }
  const { url } = await runServe({ ...variables, PINPAGE_STORE: await createTemporaryDirectory() })
  const askFile = async (bytes: Uint8Array) =>
    (await readResponse(fetch(`${url}/v1/ask`, createFormRequest(bytes, { question: QUESTION })))).body
  const hanging = await createTestPdf([[], layOutLines(createInvoiceLines('INV-7'))], {
    edit: (page, index) => index === 0 && addNestedForms(page),
  })
  expect(await askFile(hanging)).toMatchObject({
    answer: 'INV-7',
    citations: [{ page: 2 }],
    warnings: [expect.stringMatching(/Page 1.*limit of 5 seconds/)],
  })
  expect(await askFile(await createInvoice('INV-8'))).toMatchObject({ answer: 'INV-8' })
})
