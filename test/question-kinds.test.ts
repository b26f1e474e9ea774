// The shipped kind and calculation heads, on pages from the real layout analysis.

import { sum } from 'es-toolkit'
import * as fc from 'fast-check'
import * as ort from 'onnxruntime-node'
import { describe, expect, test } from 'vitest'
import { getLikeliestKind, predictKind } from '../packages/core/ask/query/question-kind.ts'
import { proposeCalculations } from '../packages/core/ask/readers/calculations/reader.ts'
import { getSpanText } from '../packages/core/page.ts'
import { extractLabelTerms } from '../packages/core/text/terms.ts'
import { inferConventions } from '../packages/core/values/conventions.ts'
import { evaluateExpression } from '../packages/core/values/evaluate-expression.ts'
import { layOutText } from '../packages/documents/testing/lay-out-text.ts'
import { createHeadLoader } from '../packages/heads/head-loader.ts'
import { createHeads } from '../packages/heads/heads.ts'

const heads = createHeads({ runtime: async () => ort, load: createHeadLoader({}) })

const REPORT = `Segment | 2024 | 2023 | 2022
Freight | 320 | 315 | 280
Storage | 80 | 100 | 90
Repairs | 100 | 60 | 0
Total | 500 | 475 | 370`
const INVOICE = `Invoice date: | March 3, 2025
Due date: | April 2, 2025
Inspection fee: | $120.10
Monitoring fee: | $45.20
Deposit: | $300.00`
const ORDER = `Item | Quantity | Unit price | Amount
Oak shelf | 4 pieces | $25.50 | $102.00
Wall bracket | 8 pieces | $3.25 | $26.00
Wood glue | 2 bottles | $7.10 | $14.20
Desk lamp | 3 pieces | $19.00 | $57.00`

async function calculate(question: string, text: string) {
  const terms = extractLabelTerms(question).map((term) => ({ text: term }))
  const proposals = await proposeCalculations({
    query: { text: question, terms, ...(await predictKind(question, heads)) },
    pages: [{ page: layOutText(text), conventions: inferConventions([text]), probability: 1 }],
    heads,
  })
  return proposals.filter((proposal) => proposal.kind === 'computed')
}

describe('the kind head', () => {
  test.each([
    ['Can I get the invoice number?', 'span'],
    ['May invoice total', 'span'],
    ['Is the fee monthly or yearly?', 'span'],
    ['Can I bring my dog?', 'yes-no'],
    ['Ist das Frühstück enthalten?', 'yes-no'],
    ['List the exhibits', 'list'],
    ['What happens if I lose my key?', 'passage'],
    ['What is the sum of both fees?', 'computed'],
    ['How much cheaper is the bus than the train?', 'computed'],
    ['Wie viele Tage liegen zwischen Bestellung und Versand?', 'computed'],
    ['How much is the bus?', 'span'],
    ['Quelle est la différence entre les deux prix ?', 'computed'],
  ])('"%s" asks for the kind %s', async (question, kind) => {
    expect(getLikeliestKind(await predictKind(question, heads))).toBe(kind)
  })

  test('gives probabilities that sum to 1 for any text', () =>
    fc.assert(
      fc.asyncProperty(fc.string({ unit: 'grapheme' }), async (question) => {
        const { kindProbabilities, operationProbabilities } = await predictKind(question, heads)
        expect(sum(Object.values(kindProbabilities))).toBeCloseTo(1)
        expect(sum(Object.values(operationProbabilities))).toBeCloseTo(1)
      }),
      { seed: 0, numRuns: 30 },
    ))
})

describe('the calculation reader', () => {
  test.each([
    ['What was the change in storage from 2023 to 2024?', REPORT, '-20', '80 - 100'],
    ['What was the percentage change in freight in 2024 from 2023?', REPORT, '1.59%', '(320 - 315) / 315 * 100'],
    ['What is the average freight from 2022 to 2024?', REPORT, '305', '(320 + 315 + 280) / 3'],
    ['What is the ratio of freight to storage in 2024?', REPORT, '4', '320 / 80'],
    ['What is storage as a percentage of the total in 2024?', REPORT, '16%', '80 / 500 * 100'],
    ['In how many years did freight exceed 300?', REPORT, '2', 'count(320; 315)'],
    ['What is the sum of the inspection and monitoring fees?', INVOICE, '$165.30', '120.1 + 45.2'],
    ['How many days between the invoice date and the due date?', INVOICE, '30', 'days(March 3, 2025; April 2, 2025)'],
    ['What do the oak shelf and the glue cost together?', ORDER, '$116.20', '102 + 14.2'],
    ['By how much did storage fall from 2023 to 2024?', REPORT, '20', '100 - 80'],
    [
      'What is the change in rent from 2023 to 2024?',
      'The rent that the company paid for its offices was $2.7 million and $2.2 million in 2024 and 2023, respectively.',
      '$0.5 million',
      '2.7 - 2.2',
    ],
  ])('%s', async (question, page, text, expression) => {
    expect((await calculate(question, page))[0]).toMatchObject({ text, expression })
  })

  test('cites each operand', async () => {
    const [best] = await calculate('What was the change in storage from 2023 to 2024?', REPORT)
    expect(best!.operands.map(({ page, span }) => getSpanText(page.words, span!))).toEqual(['80', '100'])
  })

  test('proposes nothing for a page without numbers', async () => {
    expect(await calculate('What is the sum of both fees?', 'No fees are due.')).toEqual([])
  })

  test('a result is the value of its expression, and no division is by zero', () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.integer({ min: -3, max: 9 }), { minLength: 2, maxLength: 2 }), async ([a, b]) => {
        const page = `Segment | 2024 | 2023\nFreight | ${a} | ${b}\nStorage | 80 | 100`
        for (const { text, expression } of await calculate('What is the percentage change in freight?', page))
          expect(Number.parseFloat(text)).toBeCloseTo(evaluateExpression(expression)!.result.toNumber(), 1)
      }),
      { seed: 0, numRuns: 30, examples: [[[5, 0]]] },
    ))
})
