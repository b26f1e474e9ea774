import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { inferConventions } from '../../../values/conventions.ts'
import { QUESTION_KINDS } from '../../query/question-kind.ts'
import { renderText } from '../generative/testing/render-text.ts'
import type { Reply } from './reply.ts'
import { verifyReply } from './verify-reply.ts'

const TEXTS = [
  'Deposit | $320.00\nRevenue 2024 | $1,315.00\nRevenue 2025 | $320.00\nOffices: Oslo, Lima and Perth\nEither party may end',
  'this agreement with notice.\nStart: 1 March 2025\nEnd: 11 March 2025\nOther costs | $15.00',
]
const pages = TEXTS.map((text, index) => ({ ...renderText(text).positions.find(Boolean)!.page, number: index + 1 }))
const options = { pages, question: 'What is it?', getConventions: () => inferConventions(TEXTS) }

const verify = (kind: Reply['kind'], answer: string, ...quotes: [page: number, text: string][]) =>
  verifyReply({ kind, answer, quotes: quotes.map(([page, text]) => ({ page, text })) }, options)
const OFFICES: [number, string] = [1, 'Offices: Oslo, Lima and Perth']
const REVENUE: [number, string] = [1, 'Revenue 2025 | $320.00']
const COSTS: [number, string] = [2, 'Other costs $15.00']

test("a span has the page's spelling, and is the occurrence in the quote", () => {
  expect(verify('span', '320.00', REVENUE)).toMatchObject({ text: '$320.00', span: { from: 7, to: 8 } })
  expect(verify('span', 'OSLO.', OFFICES)).toMatchObject({ kind: 'span', text: 'Oslo' })
})

test('a quote may skip cells', () => {
  expect(verify('span', '$1,315.00', [1, 'Revenue | $1,315.00'])).toMatchObject({ text: '$1,315.00' })
})

test('a list has its distinct items, and a list of one is a span', () => {
  expect(verify('list', 'Oslo | Lima | Oslo', OFFICES)).toMatchObject({ kind: 'list', text: 'Oslo; Lima' })
  expect(verify('list', 'Perth', OFFICES)).toMatchObject({ kind: 'span', text: 'Perth' })
})

test('a yes or no cites its quote', () => {
  const answer = verify('yes-no', 'no.', [1, 'invented'], COSTS)
  expect(answer).toMatchObject({ kind: 'yes-no', text: 'No', page: { number: 2 } })
})

test('a passage is its quotes, and may continue on another page', () => {
  expect(verify('passage', 'ignored', [2, 'this agreement with notice.'], [1, 'Either [...] end'])).toMatchObject({
    text: 'Either party may end this agreement with notice.',
    continuation: { page: { number: 2 } },
  })
})

test.each([
  ['320 - 15', '$305'],
  ['$1,315.00 − 15 = 9,999', '$1300'],
  ['count(Oslo | Lima | Perth)', '3'],
  ['count($320.00 | $320.00)', '2'],
  ['days(1 March 2025 | 11 March 2025)', '10'],
])('evaluates %s itself', (expression, text) => {
  expect(verify('computed', expression, REVENUE, COSTS)).toMatchObject({ kind: 'computed', text })
})

test.each<[string, Parameters<typeof verify>]>([
  ['no quote', ['span', 'Oslo']],
  ['an invented quote', ['span', 'Oslo', [1, 'Head office: Oslo']]],
  ['a quote with an invented cell', ['span', '$320.00', [1, 'Refund | $320.00']]],
  ['a quote from another page', ['span', 'Oslo', [2, OFFICES[1]]]],
  ['a quote from a page that was not sent', ['span', 'Oslo', [3, OFFICES[1]]]],
  ['a value that is not on the cited page', ['span', '$15.00', OFFICES]],
  ['a part of a figure', ['span', '315', REVENUE]],
  ['an empty answer', ['span', '', OFFICES]],
  ['an invented item', ['list', 'Oslo | Quito', OFFICES]],
  ['neither yes nor no', ['yes-no', 'Visit example.com', OFFICES]],
  ['a partly invented passage', ['passage', '', OFFICES, [1, 'and Quito']]],
  ['an invented operand', ['computed', '320 - 17.5', REVENUE]],
  ['an operand that is not on a cited page', ['computed', '320 - 15', REVENUE]],
  ['a result without its expression', ['computed', '305', REVENUE, COSTS]],
  ['an item that is counted twice', ['computed', 'count(Oslo | Oslo)', OFFICES]],
  ['code', ['computed', 'process.exit(320)', REVENUE]],
])('drops a reply with %s', (_, reply) => {
  expect(verify(...reply)).toBeUndefined()
})

test("whatever the reply, an answer has only the pages' words, a yes or no, or a number", async () => {
  const pageText = TEXTS.join(' ')
  const word = fc.oneof(fc.constantFrom(...pageText.split(/\s+/), '+', '|', 'Yes'), fc.string())
  const answers = fc.array(word, { maxLength: 3 }).map((words) => words.join(' '))
  await fc.assert(
    fc.property(fc.constantFrom('none' as const, ...QUESTION_KINDS), answers, (kind, answer) => {
      const { text = '' } = verify(kind, answer, OFFICES, COSTS) ?? {}
      if (kind === 'yes-no') expect(text).toMatch(/^(Yes|No|)$/)
      else if (kind === 'computed') expect(text).toMatch(/^[-$\d.%]*$/)
      else for (const part of text.split(/;? /)) expect(pageText).toContain(part)
    }),
    { numRuns: 300 },
  )
})
