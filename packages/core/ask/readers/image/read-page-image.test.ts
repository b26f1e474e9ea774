import { expect, test } from 'vitest'
import type { Page } from '../../../page.ts'
import type { Query } from '../../query/query.ts'
import { proposeFromReading } from './read-page-image.ts'

const query = { terms: [{ text: 'total', idf: 1, isInDocuments: true, isName: false }] } as Query

function listProposals(generated: string, printed: string, origin: Page['origin']) {
  const words = printed.split(' ').map((text) => ({ text, size: 10, box: { left: 0, top: 0, width: 0, height: 0 } }))
  const page = { number: 1, origin, words, lines: [{ from: 0, to: words.length }] } as Page & { number }
  const reading = { text: generated, logProbability: 0, ratings: [], meanLogProbability: 0, leastLogProbability: 0 }
  return proposeFromReading(reading, page, query).map(({ text, span }) => [text, span?.from])
}

test("a text layer's digits replace the page reader's", () => {
  expect(listProposals('$3,216.00', 'Total $3,210.00', 'text')).toEqual([['$3,210.00', 1]])
})

test('if OCR and the page reader differ, both texts are proposed with the same span', () => {
  expect(listProposals('370,000.00', 'Total 370,000,00', 'ocr')).toEqual([
    ['370,000,00', 1],
    ['370,000.00', 1],
  ])
})

test('an answer that matches no words has no span', () => {
  expect(listProposals('Astoria', 'Total 12', 'ocr')).toEqual([['Astoria', undefined]])
})

test("among equal spans, the one after the query's terms is cited, without an unprinted unit", () => {
  expect(listProposals('12 kg', 'Box 12 Total 12', 'ocr')).toEqual([['12', 3]])
})
