import { range } from 'es-toolkit'
import pLimit from 'p-limit'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest'
import { relay, startTestServer } from '../../test/testing/loopback.ts'
import { type Moto, startMoto } from '../../test/testing/moto.ts'
import { isProgramMissing } from '../../test/testing/programs.ts'
import { createMemoryRateLimiter } from '../api/rate-limit.ts'
import { createDynamoDbRateLimiter } from './dynamodb-rate-limiter.ts'

describe.skipIf(isProgramMissing('moto'))('on moto', () => {
  let moto: Moto
  beforeAll(async () => {
    moto = await startMoto()
  })
  afterAll(() => moto.stop())
  beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }))
  afterEach(() => void vi.useRealTimers())

  test('concurrent instances together allow exactly the limit, for each tenant', async () => {
    // DynamoDB serialises the updates of an item. moto's threads don't.
    const serialize = pLimit(1)
    const proxy = await startTestServer((exchange) => serialize(() => relay(exchange, moto.url)))
    const table = await moto.createRateLimitTable()
    const instances = range(4).map(() => createDynamoDbRateLimiter(table, 7, { endpoint: proxy.url }))
    const waits = await Promise.all(range(20).map((index) => instances[index % instances.length]!('acme')))
    expect(waits.filter((waitMs) => waitMs === 0)).toHaveLength(7)
    expect(await instances[0]!('beta')).toBe(0)
  })

  test.each([0.5, 1, 7])('refills like the in-memory limiter at %d requests a minute', async (perMinute) => {
    const shared = createDynamoDbRateLimiter(await moto.createRateLimitTable(), perMinute, { endpoint: moto.url })
    const local = createMemoryRateLimiter(perMinute)
    const allowedCounts: number[] = []
    for (const elapsedMs of [0, 20_000, 200_000]) {
      vi.setSystemTime(Date.now() + elapsedMs)
      const waits: number[] = []
      for (const _ of range(8)) waits.push(await shared('acme'))
      expect(waits).toEqual(range(8).map(() => local('acme')))
      allowedCounts.push(waits.filter((waitMs) => waitMs === 0).length)
    }
    expect(allowedCounts).toEqual(perMinute === 7 ? [7, 2, 7] : [1, 0, 1])
  })

  test('rejects with a retryable error if the table is unavailable', async () => {
    const takeToken = createDynamoDbRateLimiter('missing', 7, { endpoint: moto.url })
    await expect(takeToken('acme')).rejects.toMatchObject({ code: 'store_unavailable', retryable: true })
  })
})
