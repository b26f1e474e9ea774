import { getSpanText } from '../../core/page.ts'
import { type CorruptionKind, corruptQuestion } from '../corruptions/corrupt.ts'
import type { LabelledQuestion } from '../datasets/question.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { collectExamples, type TrainingContext } from './training-context.ts'

export type CorruptedQuestion = LabelledQuestion & { original: LabelledQuestion }

/** Unanswerable variants of a `share` of the answerable questions, where a safe substitution exists. */
export function createCorruptedQuestions(
  questions: readonly LabelledQuestion[],
  context: TrainingContext,
  { share, seed, kind }: { share: number; seed: number; kind?: CorruptionKind },
): Promise<CorruptedQuestion[]> {
  const selected = questions.filter(
    ({ id, answerable }) => answerable && createSeededRandom(seed, 'share', id).bernoulli(share),
  )
  return collectExamples('Making unanswerable questions', selected, context, async (documents, labelledQuestion) => {
    const pages = await Promise.all(documents.selectedPages.map((page) => documents.loadPage(page)))
    const texts = pages.map(({ words, lines }) => lines.map((line) => getSpanText(words, line)).join('\n'))
    const corruption = corruptQuestion(
      labelledQuestion,
      texts,
      createSeededRandom(seed, 'swap', labelledQuestion.id),
      kind,
    )
    if (!corruption) return []
    const [id, files] = [`${labelledQuestion.id} (${corruption.kind} swapped)`, labelledQuestion.files]
    return [
      {
        id,
        files,
        question: corruption.question,
        original: labelledQuestion,
        answerable: false,
        answers: [],
        pages: [],
      },
    ]
  })
}
