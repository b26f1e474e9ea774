import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { runPinpage, runServe } from './testing/command.ts'
import { COMMAND, findFreePort, startProgram, waitUntilHealthy } from './testing/programs.ts'
import { createFormRequest, createInvoice, createPdf, QUESTION } from './testing/service.ts'

const FILE_LIMIT_BYTES = 102_400

async function createWorkspace() {
  const cwd = await createTemporaryDirectory()
  const { HOME, XDG_CACHE_HOME, PINPAGE_MODELS } = process.env
  const env = { HOME, XDG_CACHE_HOME, PINPAGE_MODELS, PINPAGE_STORE: join(cwd, 'store'), PINPAGE_MODE: 'fast' }
  await mkdir(join(cwd, 'in'))
  await writeFile(join(cwd, 'in/b.pdf'), await createInvoice())

  /** Starts the command under `ulimit -f`. `redirection` appends to `output`, which has `freeBytes` left. */
  async function startWithFullOutput(args, redirection, freeBytes) {
    await writeFile(join(cwd, 'output'), Buffer.alloc(FILE_LIMIT_BYTES - freeBytes))
    const script = `ulimit -f ${FILE_LIMIT_BYTES / 1024} && exec "$@" ${redirection}`
    const program = startProgram('bash', ['-c', script, 'bash', process.execPath, COMMAND, ...args], env, cwd)
    onTestFinished(() => program.stop())
    return program
  }
  return { cwd, env, startWithFullOutput }
}

async function expectToKeepServing(url) {
  for (const number of ['INV-1', 'INV-2']) {
    const response = await fetch(
      `${url}/v1/ask`,
      createFormRequest(await createInvoice(number), { question: QUESTION }),
    )
    expect(await response.json()).toMatchObject({ answer: number })
  }
}

test("`serve` continues after its log's pipe closes", async () => {
  const { url, child } = await runServe({ PINPAGE_STORE: await createTemporaryDirectory() })
  child.stdout.destroy()
  child.stderr.destroy()
  await expectToKeepServing(url)
})

test('`serve` continues when its log or an upload exceeds the file size limit', async () => {
  const { startWithFullOutput } = await createWorkspace()
  const port = await findFreePort()
  const url = `http://127.0.0.1:${port}`
  await waitUntilHealthy(`${url}/health`, await startWithFullOutput(['serve', '--port', port], '>>output 2>&1', 10))
  await expectToKeepServing(url)
  const response = await fetch(`${url}/v1/documents`, createFormRequest(await createInvoice('INV-3', FILE_LIMIT_BYTES)))
  expect(await response.json()).toMatchObject({ code: 'store_unavailable' })
  await expectToKeepServing(url)
})

test('`batch --csv` fails if its last row is truncated', async () => {
  const { cwd, startWithFullOutput } = await createWorkspace()
  await writeFile(join(cwd, 'questions.txt'), 'total')
  const header = '\ufefffile,total,total (value),total (confidence),total (page),notes,error\n'
  const args = ['batch', '--questions', 'questions.txt', '--csv', 'in']
  const { child, output } = await startWithFullOutput(args, '>>output', Buffer.byteLength(header) + 5)
  await vi.waitUntil(() => child.exitCode !== null && child.stderr.closed, { timeout: 120_000 })
  expect([child.exitCode, output()]).toEqual([2, expect.stringMatching(/^pinpage: Can't write to stdout: EFBIG.*\n$/)])
})

test('`ask` takes a directory, and names the cited file with --join', async () => {
  const { cwd, env } = await createWorkspace()
  const ask = async (...args) => (await runPinpage(['ask', QUESTION, 'in', ...args], env, cwd)).stdout
  expect(await ask()).toMatch(/^in\/b\.pdf: INV-2041\n/)
  await writeFile(join(cwd, 'in/a.pdf'), await createPdf([['Garden notes.']]))
  expect(await ask('--join')).toMatch(/^INV-2041\n {2}Page 2 \(in\/b\.pdf, page 1\): Invoice number/)
  expect(JSON.parse(await ask('--join', '--json'))).toMatchObject({
    file: 'in/b.pdf',
    citations: [{ page: 2, file: 'in/b.pdf', filePage: 1, document: expect.stringMatching(/^[0-9a-f]{64}$/) }],
  })
})
