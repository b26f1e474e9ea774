import { range } from 'es-toolkit'
import { expect, test } from 'vitest'
import { layOutText } from '../../../../documents/testing/lay-out-text.ts'
import { extractTerms } from '../../../text/terms.ts'
import type { EvidenceContext } from '../span-evidence.ts'
import { isSamePassage } from './extend-to-passage.ts'
import { findSections } from './find-sections.ts'

function findTextSections(text: string, question: string) {
  const page = layOutText(text)
  const query = { terms: extractTerms(question).map((term) => ({ text: term, idf: 1 })) }
  const retrieval = { passages: [{ page: 1, from: 0, to: page.words.length, probability: 1 }] }
  return findSections([page], { query, retrieval, proposals: [] } as unknown as EvidenceContext)
}

test('the best section has its heading and ends before the next heading', () => {
  const refunds = 'REFUNDS\nReturn the goods within thirty days of delivery.\nWe then repay the price to your card.'
  const text = `DELIVERY\nOrders leave our warehouse on the next working day and arrive within a week.\n${refunds}\nPRIVACY\nWe never sell your data.`
  const [best] = findTextSections(text, 'How do I return goods for a refund?')
  expect(best).toMatchObject({ text: refunds.replaceAll('\n', ' '), features: { hasHeading: 1 } })
})

test('a long paragraph gives distinct runs of whole sentences of limited length', () => {
  const text = range(40).map(
    (index) => `Rule ${index + 100} applies to ${index === 25 ? 'bicycles' : 'vehicles'} on the site.`,
  )
  const sections = findTextSections(text.join('\n'), 'What about bicycles?')
  expect(sections[0]!.text).toContain('Rule 125 applies to bicycles on the site.')
  for (const { text, span } of sections) {
    expect(text).toMatch(/^Rule .*site\.$/)
    expect(span.to - span.from).toBeLessThanOrEqual(105)
    expect(sections.filter((other) => isSamePassage(other.span, span))).toHaveLength(1)
  }
})

test('a page without words has no section', () => expect(findTextSections('', 'How do I pay?')).toEqual([]))
