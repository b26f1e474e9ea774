import { execFileSync } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { countBy, median, range, sum } from 'es-toolkit'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { runServe } from './testing/command.ts'
import { createFormRequest, createInvoice, createJsonRequest, QUESTION, readResponse } from './testing/service.ts'

const CLIENTS = 50
const SECONDS = 120

/** Of a process and its children, which run the models. */
function getResidentMegabytes(pid: number) {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' }).trim().split('\n')
  const processes = rows
    .map((row) => row.trim().split(/\s+/).map(Number))
    .filter((ids) => ids.slice(0, 2).includes(pid))
  return sum(processes.map(([, , kilobytes]) => kilobytes!)) / 1000
}

test(`${CLIENTS} clients upload and ask for ${SECONDS} seconds`, async () => {
  const server = await runServe({ PINPAGE_STORE: await createTemporaryDirectory() })
  const statuses: number[] = []
  const wrong: string[] = []
  let answers = 0

  /** Retries until the request succeeds. Every rejection must be retryable and have Retry-After. */
  async function call(path: string, init: RequestInit) {
    for (;;) {
      const { status, headers, body } = await readResponse(fetch(server.url + path, init))
      statuses.push(status)
      if (status < 300 && body.status !== 'indexing') return body
      expect([202, 409, 429, 503], JSON.stringify(body)).toContain(status)
      expect(Number(headers.get('retry-after'))).toBeGreaterThan(0)
      await sleep(Number(headers.get('retry-after')) * 1000)
    }
  }

  async function uploadAndAsk(number: string) {
    const first = await call('/v1/ask', createFormRequest(await createInvoice(number), { question: QUESTION }))
    const second = await call(`/v1/documents/${first.document}/ask`, createJsonRequest({ question: QUESTION }))
    answers += 2
    for (const { answer } of [first, second]) if (answer !== number) wrong.push(`${answer} for ${number}`)
  }

  await uploadAndAsk('INV-0')
  const end = Date.now() + SECONDS * 1000
  const memory: number[] = []
  const sampler = setInterval(() => Date.now() < end && memory.push(getResidentMegabytes(server.child.pid!)), 2000)
  await Promise.all(
    range(CLIENTS).map(async (client) => {
      for (let round = 0; Date.now() < end; round++) await uploadAndAsk(`INV-${100 + client}${1000 + round}`)
    }),
  ).finally(() => clearInterval(sampler))

  const quarter = Math.floor(memory.length / 4)
  const [early, late] = [median(memory.slice(quarter, 2 * quarter)), median(memory.slice(-quarter))]
  console.log({ answers, statuses: countBy(statuses, String), early, late, peak: Math.max(...memory) })
  expect(wrong).toEqual([])
  expect(statuses).toContain(503)
  expect(late).toBeLessThan(early * 1.2)
  await server.stop('SIGTERM')
  expect(server.child.exitCode).toBe(0)
})
