import { expect, test } from 'vitest'
import type { Query } from '../../query/query.ts'
import { proposeGenerated } from './propose-generated.ts'
import { renderText } from './testing/render-text.ts'

const window = renderText(
  [
    'Carrier: | Muñoz Freight',
    'Accepted cards | Visa | Amex | Discover',
    'Late payments:',
    'Interest accrues daily.',
  ].join('\n'),
)

function propose(kind: string, { pointedWord = 'Carrier:', ...output }: Record<string, unknown>) {
  const logits = (offset: number) =>
    Float32Array.from(window.words, (_, index) => (window.words[index - offset] === pointedWord ? 9 : 0))
  const defaults = { none: 0, unanswerable: 0.1, yes: 0.5, logProbability: -0.1, minLogProbability: -0.1, text: '' }
  const kindProbabilities = { span: 0, 'yes-no': 0, list: 0, passage: 0, computed: 0, [kind]: 1 }
  const proposals = proposeGenerated({ ...defaults, starts: logits(0), ends: logits(1), ...output }, window, {
    kindProbabilities,
  } as Query)
  return proposals.find((proposal) => proposal.kind === kind)
}

test("a span has the page's spelling, where T5 drops a character", () => {
  expect(propose('span', { text: 'Muoz Freight', pointedWord: 'Muñoz' })?.text).toBe('Muñoz Freight')
})

test('text that the window lacks is not proposed', () => {
  expect(propose('span', { text: 'Northline Shipping' })).toBeUndefined()
})

test.each([
  [0.9, 'Yes'],
  [0.1, 'No'],
])('a yes probability of %d gives %s, with the generated words as its evidence', (yes, text) => {
  const proposal = propose('yes-no', { yes, text: 'Amex' })!
  expect(proposal).toMatchObject({ text, features: { probability: 0.9 } })
  expect(proposal.page.words[proposal.span!.from]!.text).toBe('Amex')
})

test.each(['Visa | Amex | Discover', 'Visa, Amex, and Discover', 'Visa | Amex | Diners | Discover'])(
  'the list "%s" has the items that are on the page',
  (text) => expect(propose('list', { text })?.text).toBe('Visa; Amex; Discover'),
)

test('a passage continues after a heading', () => {
  expect(propose('passage', { text: 'Late payments' })?.text).toBe('Late payments: Interest accrues daily.')
})
