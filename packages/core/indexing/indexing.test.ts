import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Page } from '../page.ts'
import { extractTerms } from '../text/terms.ts'
import { splitPassages } from './passages.ts'
import { buildPostings, findOccurrences } from './postings.ts'

const word = fc.constantFrom('The', 'fee', 'fees', 'renews.', 'yearly,', '1,200', 'Notice;', 'of', 'constructor')

test("passages cover a page's words once, in order, and none is too long for the readers", async () => {
  await fc.assert(
    fc.property(fc.array(word, { maxLength: 600, size: 'max' }), (texts) => {
      const words = texts.map((text) => ({ text, size: 10, box: { left: 0, top: 0, width: 0, height: 0 } }))
      const passages = splitPassages({ words, lines: [], blocks: [] } as unknown as Page, 1)
      expect(passages.map(({ text }) => text).join(' ')).toBe(texts.join(' '))
      for (const { from, to } of passages) expect(to - from).toBeLessThanOrEqual(110)
    }),
  )
})

test('postings count each term as a plain scan does', async () => {
  await fc.assert(
    fc.property(fc.array(fc.array(word).map((words) => words.join(' '))), word, (texts, query) => {
      const [term = 'absent'] = extractTerms(query)
      const counts = texts.map((text) => extractTerms(text).filter((other) => other === term).length)
      const found = findOccurrences(buildPostings(texts), term)
      expect([...found.passages]).toEqual(counts.flatMap((count, index) => (count > 0 ? [index] : [])))
      expect([...found.counts]).toEqual(counts.filter(Boolean))
    }),
  )
})
