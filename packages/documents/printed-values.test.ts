import { expect, test } from 'vitest'
import { locateSpan } from '../core/ask/candidate.ts'
import { includeSign } from '../core/ask/decision/include-sign.ts'
import { findPageReferences } from '../core/english/questions.ts'
import { findLabelledPage, findPageLabels } from '../core/text/page-labels.ts'
import { parseNumber } from '../core/values/parse-number.ts'
import { layOutPage } from './lay-out-page.ts'
import { createTestPdf, layOutLines } from './testing/create-pdf.ts'
import { extractPages } from './testing/read-file.ts'

async function readRow(value: string) {
  const [page] = await extractPages(
    await createTestPdf([[...layOutLines(['Closing balance']), { text: value, x: 300, y: 100 }]]),
  )
  return { ...layOutPage(page!), number: 1 }
}

test.each([
  ['$63.18 CR', -63.18],
  ['-$ 63.18', -63.18],
  ['- $63.18', -63.18],
  ['− 63.18', -63.18],
  ['‐63.18', -63.18],
  ['– $63.18', -63.18],
  ['63.18 -', -63.18],
  ['( 63.18 )', -63.18],
  ['$ (63.18)', -63.18],
  ['(63.18 EUR)', -63.18],
  ['$63.18 DR', 63.18],
  ['50.00 - 63.18', 63.18],
  ['Deposit - $63.18', 63.18],
])('the figure in %s is answered as %d', async (value, expected) => {
  const page = await readRow(value)
  const from = page.words.findIndex(({ text }) => text.includes('63.18'))
  const { text } = includeSign({ kind: 'span', ...locateSpan(page, { from, to: from + 1 }) })
  expect(parseNumber(text)?.amount).toBe(expected)
})

test.each([
  ['412²', '412'],
  ['412 *', '412'],
  ['3 × 10²', '3 × 10 ²'],
])('the span %s is answered as %s', async (value, expected) => {
  const page = await readRow(value)
  expect(locateSpan(page, { from: 2, to: page.words.length }).text).toBe(expected)
})

test('a page reference is to the printed page number, if there is one', async () => {
  const footers = ['', 'iii', 'iv', 'Page 1 of 9', '- 2 -', 'Annual report | 3', '88']
  const pdf = await createTestPdf(footers.map((text) => [...layOutLines(['Total', '6']), { text, x: 290, y: 760 }]))
  const pages = (await extractPages(pdf)).map((page) => ({ labels: findPageLabels(layOutPage(page)) }))
  const findPages = (question: string) => findPageReferences(question, 7, (label) => findLabelledPage(pages, label))
  expect(findPages('What is on page iv?')).toEqual([3])
  expect(findPages('What is on pages 1 and 3?')).toEqual([4, 6])
  expect(findPages('What is on page 6, page 88, page ix or the third page?')).toEqual([6, 88, 3])
})
