import { expect, test } from 'vitest'
import type { NumberedPage } from '../../../page.ts'
import { compareLists } from './compare-lists.ts'

const page = { number: 1 } as NumberedPage
const createList = (wordIndexes: number[], recall: number) => ({
  items: wordIndexes.map((from) => ({ page, span: { from, to: from + 1 }, text: '' })),
  features: { recall, labelSimilarity: 0, itemSimilarity: 0 },
})

test('marks a list that another contains, and gives its gap to the best', () => {
  const lists = [createList([1, 2], 0.25), createList([1, 2, 3], 1), createList([3, 4], 0.5)]
  expect(lists.map((list) => compareLists(list, lists))).toMatchObject([
    { isSubset: 1, isSuperset: 0, recallGap: 0.75 },
    { isSubset: 0, isSuperset: 1, recallGap: 0 },
    { isSubset: 0, isSuperset: 0, recallGap: 0.5 },
  ])
})
