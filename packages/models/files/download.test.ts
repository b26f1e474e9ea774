import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../../core/testing/temporary-directory.ts'
import { type RequestHandler, sendFirstHalf, startHub } from '../testing/loopback-hub.ts'
import { type Download, downloadFile } from './download.ts'

const bytes = Buffer.from(Array.from({ length: 20_000 }, (_, index) => index % 251))
const pin = { size: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') }
const respondWithStatus =
  (code: number, headers = {}): RequestHandler =>
  (response) =>
    response.writeHead(code, headers).end()

async function createFixture(handlers: RequestHandler[] = [], served = bytes) {
  const hub = await startHub({ 'model.safetensors': served }, handlers)
  const directory = await createTemporaryDirectory()
  const path = join(directory, 'weights')
  const run = (job: Partial<Download> = {}, idleTimeoutMs = 60_000) =>
    downloadFile(
      { url: `${hub.url}/model.safetensors`, path, pin, ...job },
      { maxAttempts: 3, initialDelayMs: 1, idleTimeoutMs },
    )
  const expectCompleteFile = () => {
    expect(readdirSync(directory)).toEqual(['weights'])
    expect(readFileSync(path).equals(bytes)).toBe(true)
  }
  return { hub, directory, path, run, expectCompleteFile }
}

test("reports progress up to the file's size", async () => {
  const { run, expectCompleteFile } = await createFixture()
  let last: number[] = []
  expect(await run({ onBytes: (...counts) => (last = counts) })).toBe(pin.sha256)
  expect(last).toEqual([20_000, 20_000])
  expectCompleteFile()
})

test('retries after throttling and server errors', async () => {
  const { run, expectCompleteFile } = await createFixture([
    respondWithStatus(429, { 'retry-after': '0' }),
    respondWithStatus(503),
  ])
  await run()
  expectCompleteFile()
})

test("waits for the end of the hub's rate-limit window", async () => {
  let opensAt: number | undefined
  const limited: RequestHandler = (response) => {
    opensAt ??= Date.now() + 900
    if (Date.now() >= opensAt) response.end(bytes)
    else response.writeHead(429, { ratelimit: '"resolvers";r=0;t=0' }).end()
  }
  const { hub, run, expectCompleteFile } = await createFixture([limited, limited, limited])
  await run()
  expect(hub.requests).toHaveLength(2)
  expectCompleteFile()
})

test.each(['drop', 'stall'] as const)('completes the file after a %s half-way', async (failure) => {
  const { run, expectCompleteFile } = await createFixture([sendFirstHalf(bytes, failure)])
  await run({}, 2_000)
  expectCompleteFile()
})

test('requests only the range that a killed download lacks', async () => {
  const { hub, path, run, expectCompleteFile } = await createFixture()
  writeFileSync(`${path}.partial`, bytes.subarray(0, 777))
  await run()
  expect(hub.requests.map((request) => request.headers.range)).toEqual(['bytes=777-'])
  expectCompleteFile()
})

test.each([
  ['the part that it had was damaged', Buffer.alloc(777), []],
  ['the server ignores the range', bytes.subarray(0, 777), [((response) => response.end(bytes)) as RequestHandler]],
])('restarts if %s', async (_, part, handlers) => {
  const { path, run, expectCompleteFile } = await createFixture(handlers)
  writeFileSync(`${path}.partial`, part)
  await run()
  expectCompleteFile()
})

test.each([
  ['other bytes', Buffer.alloc(20_000)],
  ['too few', bytes.subarray(1)],
  ['too many', Buffer.concat([bytes, bytes])],
])('keeps nothing when the hub sends %s', async (_, served) => {
  const { directory, run } = await createFixture([], served)
  await expect(run()).rejects.toThrow('pinned checksum')
  expect(readdirSync(directory)).toEqual([])
})

test("doesn't accept a sign-in page as a file that has no pin", async () => {
  const { run, expectCompleteFile } = await createFixture([
    respondWithStatus(200, { 'content-type': 'text/html; charset=utf-8' }),
  ])
  await run({ pin: undefined })
  expectCompleteFile()
})

test("doesn't retry a 403", async () => {
  const { hub, run } = await createFixture([respondWithStatus(403)])
  await expect(run()).rejects.toMatchObject({ message: expect.stringContaining('HF_TOKEN'), retryable: false })
  expect(hub.requests).toHaveLength(1)
})

test('sends the token to the hub, and not to the redirect target', async () => {
  const cdn = await startHub({ blob: bytes })
  const { hub, run, expectCompleteFile } = await createFixture([
    respondWithStatus(302, { location: `${cdn.url}/blob` }),
  ])
  await run({ token: 'hf_secret' })
  expect([hub, cdn].map(({ requests }) => requests[0]!.headers.authorization)).toEqual(['Bearer hf_secret', undefined])
  expectCompleteFile()
})

test('omits a malformed token from the error message', async () => {
  const { run } = await createFixture()
  await expect(run({ token: 'hf_sec\nret' })).rejects.toThrow(
    /^HF_ENDPOINT or HF_TOKEN has characters that HTTP does not allow$/,
  )
})
