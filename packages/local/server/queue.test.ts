import { beforeEach, expect, test, vi } from 'vitest'
import { PinpageError } from '../../core/errors.ts'
import { createMemoryStore } from '../../core/testing/memory-store.ts'
import { listStoreKeys } from '../../core/testing/store-contract.ts'
import { JOB_LEASE_MS } from './job-leases.ts'
import { createLocalQueue } from './queue.ts'

const log = () => undefined
const neverResolve = () => new Promise<void>(() => undefined)

beforeEach(() => {
  vi.useFakeTimers()
  return () => vi.useRealTimers()
})

async function startQueue(handlers, store = createMemoryStore()) {
  const queue = createLocalQueue({ store, log })
  await queue.start(handlers)
  return { queue, store }
}

test("tries a failing job five times, and doesn't count the waits for another worker", async () => {
  const busy = new PinpageError('busy', 'Another worker holds the lease.')
  const index = vi.fn().mockRejectedValueOnce(busy).mockRejectedValue(new Error('down'))
  const { queue, store } = await startQueue({ index })
  await queue.send([{ kind: 'index' }])
  await vi.runAllTimersAsync()
  expect(index.mock.calls.map(([, { attempt, isLastAttempt }]) => (isLastAttempt ? 'last' : attempt))).toEqual([
    1,
    1,
    2,
    3,
    4,
    'last',
  ])
  expect(await listStoreKeys(store)).toEqual([])
})

test('delivers after a restart the jobs that were running, pending or waiting for a retry', async () => {
  const { queue, store } = await startQueue({
    'index-part': neverResolve,
    webhook: () => Promise.reject(new Error('down')),
  })
  const jobs = [0, 1, 2].map((part) => ({ kind: 'index-part', part })).concat({ kind: 'webhook', part: 0 })
  await queue.send(jobs)
  await vi.advanceTimersByTimeAsync(10)
  void queue.stop()

  const handle = vi.fn(async () => undefined)
  await startQueue({ 'index-part': handle, webhook: handle }, store)
  await vi.runAllTimersAsync()
  // Each kind is delivered in order, independently of the others.
  expect(handle.mock.calls.map(([job]) => job).toSorted((a, b) => a.kind.localeCompare(b.kind))).toEqual(jobs)
  expect(await listStoreKeys(store)).toEqual([])
})

test("doesn't keep one kind of job waiting behind another", async () => {
  const index = vi.fn(async () => undefined)
  const { queue } = await startQueue({ 'index-part': neverResolve, index })
  await queue.send([...Array(20).fill({ kind: 'index-part', tenant: 'acme' }), { kind: 'index' }])
  await vi.runAllTimersAsync()
  expect([index.mock.calls.length, queue.countJobs('acme')]).toEqual([1, 20])
})

test("doesn't keep one tenant's job waiting behind another's backlog", async () => {
  const tenants: string[] = []
  const handle = ({ tenant }) => new Promise((resolve) => setTimeout(resolve, 1000, tenants.push(tenant)))
  const { queue } = await startQueue({ 'index-part': handle })
  await queue.send([...Array(50).fill({ kind: 'index-part', tenant: 'acme' }), { kind: 'index-part', tenant: 'beta' }])
  await vi.runAllTimersAsync()
  expect([tenants.indexOf('beta'), tenants.length]).toEqual([2, 51])
})

test("counts each tenant's jobs, without the inbox's backlog", async () => {
  const { queue } = await startQueue({ index: neverResolve, inbox: neverResolve, 'inbox-answer': neverResolve })
  await queue.send([
    { kind: 'index', tenant: 'acme' },
    { kind: 'inbox', key: 'inbox/acme/a.pdf' },
    { kind: 'inbox-answer', tenant: 'acme' },
  ])
  expect([queue.countJobs('acme'), queue.countJobs('beta')]).toEqual([1, 0])
})

test("takes over another server's jobs once, and only after their lease has expired", async () => {
  const { queue: first, store } = await startQueue({ index: neverResolve })
  const index = vi.fn(async () => undefined)
  const { queue: second } = await startQueue({ index }, store)
  async function claimAfter(ms) {
    await vi.advanceTimersByTimeAsync(ms)
    await Promise.all([second.claimAbandonedJobs(), second.claimAbandonedJobs()])
    await vi.advanceTimersByTimeAsync(0)
    return index.mock.calls.length
  }
  await first.send([{ kind: 'index' }])
  expect(await claimAfter(JOB_LEASE_MS - 1)).toBe(0)
  await first.renewLease()
  expect(await claimAfter(JOB_LEASE_MS - 1)).toBe(0)
  expect(await claimAfter(1)).toBe(1)
  expect(await listStoreKeys(store)).toEqual([])
})

test("doesn't count an outage of the store as attempts", async () => {
  const error = new PinpageError('store_unavailable', 'The store is down.')
  const store = createMemoryStore()
  const get = vi.spyOn(store, 'get')
  const index = vi.fn().mockImplementationOnce(async () => {
    get.mockRejectedValue(error)
    throw error
  })
  const { queue } = await startQueue({ index }, store)
  await queue.send([{ kind: 'index' }])
  await vi.advanceTimersByTimeAsync(7_200_000)
  get.mockRestore()
  await vi.runAllTimersAsync()
  expect(index.mock.calls.map(([, { attempt }]) => attempt)).toEqual([1, 2])
  expect(await listStoreKeys(store)).toEqual([])
})

test("repeats a last attempt that couldn't store its failure, for half an hour", async () => {
  const index = vi.fn().mockRejectedValue(new PinpageError('store_unavailable', 'The disk is full.'))
  const { queue, store } = await startQueue({ index })
  await queue.send([{ kind: 'index' }])
  await vi.advanceTimersByTimeAsync(1_800_000)
  expect(index.mock.calls.filter(([, { isLastAttempt }]) => isLastAttempt).length).toBeGreaterThan(100)
  expect(await listStoreKeys(store)).toHaveLength(1)
  await vi.runAllTimersAsync()
  expect(await listStoreKeys(store)).toEqual([])
})
