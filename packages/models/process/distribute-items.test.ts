import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { distributeItems } from './distribute-items.ts'

test('every item is processed once and returned in order, whichever worker finishes first', async () => {
  const property = fc.asyncProperty(
    fc.scheduler(),
    fc.array(fc.nat(), { maxLength: 60, size: 'max' }),
    async (scheduler, items) => {
      const batches = distributeItems([0, 1, 2], items, (_, batch) => scheduler.schedule(Promise.resolve(batch)))
      expect((await scheduler.waitFor(batches)).flat()).toEqual(items)
    },
  )
  await fc.assert(property)
})

test("a worker that never starts doesn't block the others", async () => {
  const batches = await distributeItems(['ready', 'blocked'], [1, 2, 3], (worker, batch) =>
    worker === 'ready' ? Promise.resolve(batch) : new Promise<number[]>(() => {}),
  )
  expect(batches.flat()).toEqual([1, 2, 3])
})

test("one worker's error rejects the call", async () => {
  const run = async (worker: string, batch: number[]) => {
    if (worker === 'failing' && batch.length > 0) throw new Error('crashed')
  }
  await expect(distributeItems(['healthy', 'failing'], Array(100).fill(0), run)).rejects.toThrow('crashed')
})
