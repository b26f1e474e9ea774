import { expect, onTestFinished, test } from 'vitest'
import { answerLines } from '../packages/cli/answer-lines.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createPinpage } from '../packages/local/index.ts'
import { computeScores } from '../packages/training/metrics/score.ts'
import { createUnseenQuestions } from './testing/unseen-documents.ts'

test('mode fast keeps its accuracy on documents and wordings that no fit has seen', async () => {
  const questions = await createUnseenQuestions()
  const pinpage = await createPinpage({ store: await createTemporaryDirectory(), mode: 'fast' })
  onTestFinished(pinpage.close)
  const scores = computeScores(
    questions,
    await Array.fromAsync(answerLines(questions, pinpage, { signal: new AbortController().signal })),
  )
  expect(scores.right).toBeGreaterThanOrEqual(54)
  expect(scores.precision).toBeGreaterThanOrEqual(80)
  expect(scores.refused).toBeGreaterThanOrEqual(80)
})
