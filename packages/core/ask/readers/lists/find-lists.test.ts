import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { layOutText } from '../../../../documents/testing/lay-out-text.ts'
import { ENGLISH_ANALYZER } from '../../../languages/analyzer.ts'
import { getSpanText } from '../../../page.ts'
import { findPageTables } from '../../../tables/page-tables.ts'
import { extractTerms } from '../../../text/terms.ts'
import type { EvidenceContext } from '../span-evidence.ts'
import { findLists } from './find-lists.ts'

function findTextLists(texts: string[], language?: string, question = '') {
  const terms = extractTerms(question).map((text) => ({ text, idf: 1 }))
  const pages = texts.map((text, index) => ({ ...layOutText(text), number: index + 1 }))
  const passages = pages.map(({ number, words }) => ({ page: number, from: 0, to: words.length }))
  const context = {
    query: { terms, analyzer: language && { ...ENGLISH_ANALYZER, language } },
    retrieval: { passages },
  } as EvidenceContext
  return findLists(pages, (number) => findPageTables(pages[number - 1]!, number), context)
}

function formatLists(text: string, language?: string) {
  return findTextLists([text], language).map(
    ({ label, items }) => `${label} > ${items.map(({ text }) => text).join('; ')}`,
  )
}

test('bullets have their lead-in as the label, and a wrapped item is joined', () => {
  const text =
    'Welcome aboard.\nPlease bring:\n• A passport or another document that proves\nyour identity\n• Two photos'
  expect(formatLists(text)).toContain(
    'Please bring: > A passport or another document that proves your identity; Two photos',
  )
})

test('a nested list is separate from its parent, and a restarted numbering starts a list', () => {
  const lists = formatLists('Agenda\n1. Budget\n(a) Travel\n(b) Rent\n2. Hiring\nActions\n1. Call Ann\n2. Book a room')
  expect(lists).toEqual(
    expect.arrayContaining(['Agenda > Budget; Hiring', '1. Budget > Travel; Rent', 'Actions > Call Ann; Book a room']),
  )
})

test('items that open with a title also give the list of titles', () => {
  expect(formatLists('Plans\n• Basic: one seat\n• Team: ten seats')).toContain('Plans > Basic; Team')
})

test('short lines under a label are a list', () => {
  expect(formatLists('Present:\nAnn Lee\nBo Chen\nCy Diaz')).toContain('Present: > Ann Lee; Bo Chen; Cy Diaz')
})

test('each table column is a list without the total', () => {
  const text =
    'Item | Quantity | Amount\nDesk | 1 | $200.00\nLamp | 2 | $30.00\nChair | 4 | $90.00\nTotal | 7 | $320.00'
  expect(formatLists(text)).toEqual(
    expect.arrayContaining(['Item > Desk; Lamp; Chair', 'Amount > $200.00; $30.00; $90.00']),
  )
})

test('the rows that match the question give a part of each column', () => {
  const text = 'Date | Payee | Amount\n05/01 | Acme | $20.00\n05/02 | Zenith | $30.00\n05/03 | Acme | $90.00'
  const lists = findTextLists([text], undefined, 'What did I pay Acme?').filter(
    ({ structure }) => structure === 'matchingRows',
  )
  expect(lists.map(({ items }) => items.map(({ text }) => text))).toEqual([
    ['05/01', '05/03'],
    ['$20.00', '$90.00'],
  ])
})

test.each([
  ['We ship our goods to Greece, Malta and Turkey.', undefined, 'Greece; Malta; Turkey'],
  ['Keywords: deep learning, layout analysis, OCR', undefined, 'deep learning; layout analysis; OCR'],
  ['Present: Lee, chair; Chen, clerk; and Diaz', undefined, 'Lee, chair; Chen, clerk; Diaz'],
  ['Dates: May 1, 2025, June 2, 2025 and July 3, 2025', undefined, 'May 1, 2025; June 2, 2025; July 3, 2025'],
  ['Zutaten: Mehl, Zucker und Eier', 'deu', 'Mehl; Zucker; Eier'],
])('splits the enumeration in "%s"', (text, language, expected) => {
  const inline = findTextLists([text], language).filter(({ structure }) => structure === 'inline')
  expect(inline.map(({ items }) => items.map(({ text }) => text).join('; '))).toContain(expected)
})

test('a numbered list continues on the next page, and each item has its own page', () => {
  const lists = findTextLists(['Steps\n1. Unpack\n2. Charge', '3. Pair\n4. Play'])
  const { items } = lists.find(({ structure }) => structure === 'markers')!
  expect(items.map(({ page, text }) => `${page.number} ${text}`)).toEqual(['1 Unpack', '1 Charge', '2 Pair', '2 Play'])
})

test("every item's span is a non-empty range of its page's words", async () => {
  const word = fc.constantFrom('•', '1.', '2.', '(a)', 'and', 'tea,', 'Milk;', 'Note:', 'End.', '$5', '|', '\n', '\n')
  const property = fc.property(fc.array(word, { maxLength: 40 }), (words) => {
    for (const { page, span } of findTextLists([words.join(' ')]).flatMap(({ items }) => items)) {
      expect(getSpanText(page.words, span)).not.toBe('')
      expect(span.to).toBeLessThanOrEqual(page.words.length)
    }
  })
  await fc.assert(property, { seed: 18, numRuns: 150 })
})
