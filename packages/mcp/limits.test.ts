import { range } from 'es-toolkit'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createProgressReporter } from './progress.ts'
import { MAX_RESULT_CHARACTERS, measureJson, truncateItems } from './result-size.ts'
import { truncateEvidence } from './tools/extract.ts'

test('progress increases and stays within its total, however tasks interleave', async () => {
  const event = fc.record({ task: fc.constantFrom('Indexing', 'Downloading'), done: fc.nat(5) })
  await fc.assert(
    fc.property(fc.array(event, { minLength: 1 }), (events) => {
      const sent: { progress: number; total: number }[] = []
      const notify = async ({ params }) => void sent.push(params)
      const onProgress = createProgressReporter({ _meta: { progressToken: 0 }, notify })
      for (const { task, done } of events) onProgress({ task, done, total: 5, unit: 'pages' })
      expect(sent.length).toBeGreaterThan(0)
      for (const [index, { progress, total }] of sent.entries()) {
        expect(progress).toBeGreaterThan(sent[index - 1]?.progress ?? -1)
        expect(progress).toBeLessThanOrEqual(total)
      }
    }),
  )
})

test('a truncated list is a prefix that fits, and has a warning', async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(20_000)), (lengths) => {
      const all = lengths.map((length) => 'x'.repeat(length))
      const result = truncateItems(all, {}, 'items')
      expect(measureJson(result)).toBeLessThanOrEqual(MAX_RESULT_CHARACTERS)
      expect(result.items).toEqual(all.slice(0, result.items.length))
      expect(result.warnings).toHaveLength(result.items.length < all.length ? 1 : 0)
    }),
  )
})

test.each([
  [10, { confidence: 0.9, citations: [{ page: 1, text: 'x'.repeat(200), boxes: [] }] }, []],
  [500, { confidence: 0.9, citations: [] }, [expect.stringContaining('citations')]],
  [5000, undefined, [expect.stringContaining('evidence')]],
])('an extraction of %i rows keeps its data, and the evidence that fits', (rowCount, expected, warnings) => {
  const rows = range(rowCount)
  const entry = { confidence: 0.9, citations: [{ page: 1, text: 'x'.repeat(200), boxes: [] }] }
  const evidence = Object.fromEntries(rows.map((row) => [`/rows/${row}`, entry]))
  const result = truncateEvidence({ data: { rows }, evidence, needsReview: [], warnings: [] })
  expect(result).toMatchObject({ data: { rows }, warnings })
  expect(result.evidence['/rows/0']).toEqual(expected)
  expect(measureJson(result)).toBeLessThanOrEqual(MAX_RESULT_CHARACTERS)
})
