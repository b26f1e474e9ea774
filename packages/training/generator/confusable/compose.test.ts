import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { getPageText } from '../sheet.ts'
import { composeConfusableDocument } from './compose.ts'

test('each answer is printed on its page, and all text is inside the paper', async () => {
  await fc.assert(
    fc.property(fc.nat(1000), fc.nat(1000), (seed, index) => {
      const { sheet, questions } = composeConfusableDocument(seed, index)
      expect(sheet.pages.length).toBeLessThanOrEqual(2)
      const texts = sheet.pages.flatMap((page) => page.texts)
      expect(texts.filter(({ x, y }) => !(x > 0 && x < sheet.paper[0] && y < sheet.paper[1]))).toEqual([])
      for (const { answers, pages } of questions.filter(({ answerable }) => answerable))
        expect(getPageText(sheet.pages[pages[0]! - 1]!)).toContain(answers[0])
    }),
    { seed: 1, numRuns: 60 },
  )
})
