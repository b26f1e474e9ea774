import { expect, test } from 'vitest'
import { createCollectionRefusal } from './collection-answer.ts'
import { combineAnswers } from './combine-answers.ts'

const refusal = createCollectionRefusal('not_found', 0.9)
const createOutcome = (weight: number, text?: string) => ({
  logWeight: Math.log(weight),
  answer: text ? { ...refusal, answered: true, answer: text, reason: null, confidence: 0.8 } : refusal,
})

test("the likeliest document's refusal stands against another document's answer", () => {
  expect(combineAnswers([createOutcome(3), createOutcome(1, '$5')])).toEqual(refusal)
})

test('the confidence falls by the weight of the documents that refuse or disagree', () => {
  const getConfidence = (text?: string) => combineAnswers([createOutcome(3, '$5'), createOutcome(1, text)]).confidence
  expect([getConfidence('$5'), getConfidence('$6'), getConfidence()]).toEqual([0.8, 0.6, 0.6])
})
