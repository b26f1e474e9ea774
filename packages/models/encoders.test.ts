import { execFile, fork } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { promisify } from 'node:util'
import { afterAll, expect, onTestFinished, test, vi } from 'vitest'
import { PinpageError } from '../core/errors.ts'
import { getRow } from '../core/matrix.ts'
import { createTemporaryDirectory } from '../core/testing/temporary-directory.ts'
import { createLocalEncoders } from './encoders.ts'
import { openModels } from './models.ts'
import { startHub } from './testing/loopback-hub.ts'
import { readFixture, readReference } from './testing/reference.ts'
import { createTestModelSettings } from './testing/test-encoders.ts'
import { createToyFiles } from './testing/toy-model.ts'

vi.mock('node:child_process', async (original) => {
  const real = await original<typeof import('node:child_process')>()
  return { ...real, fork: vi.fn(real.fork) }
})

const { question, texts } = readReference('text')
const image = readFixture('page.png')
const settings = await createTestModelSettings({ threads: 2 })
const encoders = createLocalEncoders(settings)
afterAll(encoders.close)

test('describe starts no process and writes no file', async () => {
  const models = await createTemporaryDirectory()
  const { device, recipes } = await createLocalEncoders({ ...settings, models }).describe()
  expect([device, new Set(Object.values(recipes)).size]).toEqual(['cpu', 5])
  expect(fork).not.toHaveBeenCalled()
  expect(readdirSync(models)).toEqual([])
})

test("a text's result doesn't depend on the other texts in the call, or on the worker that runs it", async () => {
  const inProcess = openModels({ settings: { ...settings, threads: 1 } })
  onTestFinished(inProcess.close)
  const allTexts = [...texts, ...texts.toReversed()]
  const [vectors, logits] = await Promise.all([
    encoders.embedTexts({ texts: allTexts }),
    encoders.rerank({ question, texts: allTexts }),
  ])
  for (const [index, text] of allTexts.entries()) {
    expect(getRow(vectors, index)).toEqual((await inProcess.embedTexts({ texts: [text] })).values)
    expect(logits[index]).toBe((await inProcess.rerank({ question, texts: [text] }))[0])
  }
  const reading = { question, passages: [texts[0].split(' ')] }
  expect(await encoders.readTexts(reading)).toEqual(await inProcess.readTexts(reading))
  expect(await encoders.embedTexts({ texts: [] })).toEqual({ values: new Float32Array(), width: 384 })
})

test.each(['smolvlm', 'pix2struct'] as const)('%s reads what it encoded', async (reader) => {
  const reading = await encoders.readPage({ reader, features: await encoders.encodePage({ reader, image }), question })
  expect(reading.text).not.toBe('')
  expect(reading.leastLogProbability).toBeLessThan(reading.meanLogProbability)
})

test('page vectors and scores cross the process boundary', async () => {
  expect(await encoders.embedPage({ image })).toHaveLength(1152)
  expect(await encoders.embedPageQuestion({ question })).toHaveLength(1152)
  expect(await encoders.scorePage({ question, image })).not.toBe(await encoders.scorePage({ question: 'Who?', image }))
})

test('an error keeps its code', async () => {
  const error = await encoders.embedPage({ image: new Uint8Array(9) }).catch((thrown) => thrown)
  expect(error).toBeInstanceOf(PinpageError)
  expect(error).toMatchObject({ code: 'invalid_request', retryable: false })
})

test('aborting rejects running and queued calls, stops their work, and leaves the process usable', async () => {
  const fresh = createLocalEncoders(settings)
  onTestFinished(fresh.close)
  const request = { question, passages: [texts[0].split(' ')] }
  const expected = await fresh.readTexts(request)
  const replies: object[] = []
  vi.mocked(fork)
    .mock.results.at(-1)!
    .value.on('message', (reply: object) => replies.push(reply))

  const controller = new AbortController()
  const { signal } = controller
  const longRequest = { question, passages: Array(200).fill(request.passages[0]) }
  const calls = [1, 2, 3].map(() => fresh.readTexts(longRequest, { signal }).catch((error) => error))
  // Runs are first in, first out, so the long calls have started by the time this one returns.
  await fresh.readTexts(request)
  controller.abort(new Error('cancelled'))
  for (const error of await Promise.all(calls)) expect(error).toBe(signal.reason)
  await expect(fresh.embedPage({ image }, { signal })).rejects.toBe(signal.reason)

  expect(await fresh.readTexts(request)).toEqual(expected)
  await vi.waitFor(() => expect(replies.filter((reply) => 'error' in reply)).toHaveLength(3), 30_000)
})

test('a model process downloads through HTTPS_PROXY', async () => {
  const [hub, proxy] = [await startHub({}), await startHub({})]
  const tunnelTargets: unknown[] = []
  proxy.server.on('connect', (request, socket) => {
    tunnelTargets.push(request.url)
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
  })
  onTestFinished(() => void vi.unstubAllEnvs())
  for (const name of ['https_proxy', 'no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined)
  vi.stubEnv('HTTPS_PROXY', proxy.url)
  const { host } = new URL(hub.url)
  const fresh = createLocalEncoders({
    ...settings,
    models: await createTemporaryDirectory(),
    hubEndpoint: `https://${host}`,
  })
  onTestFinished(fresh.close)
  await expect(fresh.embedTexts({ texts: [question] })).rejects.toMatchObject({ code: 'download_failed' })
  expect(new Set(tunnelTargets)).toEqual(new Set([host]))
})

test('a crash rejects the pending calls, and the next call starts a new process', async () => {
  const fresh = createLocalEncoders(settings)
  onTestFinished(fresh.close)
  const pendingCall = fresh.embedTexts({ texts: [question] })
  vi.mocked(fork).mock.results.at(-1)!.value.kill('SIGKILL')
  await expect(pendingCall).rejects.toMatchObject({ code: 'encoders_unavailable', retryable: true })
  expect(await fresh.embedTexts({ texts: [question] })).toEqual(await encoders.embedTexts({ texts: [question] }))
})

test("a download reports progress, and weights that don't match the pin are rejected", async () => {
  const hub = await startHub({ ...createToyFiles(), 'model.safetensors': image })
  const onProgress = vi.fn()
  const fresh = createLocalEncoders(
    { ...settings, weights: undefined, models: await createTemporaryDirectory(), hubEndpoint: hub.url },
    { onProgress },
  )
  onTestFinished(fresh.close)
  await expect(fresh.embedTexts({ texts: [question] })).rejects.toThrow('pinned checksum')
  await expect(fresh.scorePage({ question, image })).rejects.toThrow('is not a safetensors file')
  expect(onProgress).toHaveBeenLastCalledWith(expect.objectContaining({ unit: 'bytes', done: image.length }))
})

test("a program that doesn't close the encoders still exits", async () => {
  const program = `import(${JSON.stringify(new URL('testing/test-encoders.ts', import.meta.url))})
    .then(({ createTestEncoders }) => createTestEncoders())
    .then((encoders) => encoders.embedTexts({ texts: ['a'] }))
    .then(({ width }) => console.log(String(width)))`
  const { stdout } = await promisify(execFile)(process.execPath, [...process.execArgv, '-e', program])
  expect(stdout).toBe('384\n')
})
