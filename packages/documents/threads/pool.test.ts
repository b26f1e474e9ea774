import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { afterAll, expect, test } from 'vitest'
import type { FaultyCalls } from '../testing/faulty-worker.ts'
import { createPool, TerminatedPageError } from './pool.ts'

const pool = createPool<FaultyCalls>({ script: 'testing/faulty-worker', size: 1, timeoutSeconds: 60 })
afterAll(() => pool.close())

test('reports a WebAssembly trap as a page error, and runs the next call', async () => {
  const [crashed, next] = await Promise.allSettled([pool.run('trap', undefined), pool.run('echo', 7)])
  expect(crashed).toMatchObject({ reason: expect.any(TerminatedPageError) })
  expect(next).toMatchObject({ value: 7 })
})

test('reports any other failure as a retryable internal error, so that it is not stored', async () => {
  const [failed, next] = await Promise.allSettled([pool.run('exit', undefined), pool.run('echo', 7)])
  expect(failed).toMatchObject({ reason: { code: 'internal', retryable: true } })
  expect(next).toMatchObject({ value: 7 })
})

test('rejects every queued call when no thread can start', async () => {
  const brokenPool = createPool<FaultyCalls>({ script: 'testing/missing', size: 2, timeoutSeconds: 60 })
  const outcomes = await Promise.allSettled([brokenPool.run('echo', 1), brokenPool.run('echo', 2)])
  expect(outcomes).toMatchObject([{ reason: { code: 'internal' } }, { reason: { code: 'internal' } }])
})

test('keeps the process alive only while a call is pending', async () => {
  const script = `import(${JSON.stringify(new URL('pool.ts', import.meta.url))}).then(({ createPool }) =>
    createPool({ script: 'testing/faulty-worker', size: 2, timeoutSeconds: 60 }).run('echo', 'done').then(console.log))`
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
    timeout: 50_000,
  })
  expect(stdout).toBe('done\n')
})
