import { sumBy } from 'es-toolkit'
import { parseQuery } from '../../core/ask/query/parse-query.ts'
import { findOccurrences } from '../../core/indexing/postings.ts'
import type { LabelledQuestion } from '../datasets/question.ts'
import { createSeededRandom } from '../datasets/random.ts'
import type { CorruptedQuestion } from './corrupted-questions.ts'
import { collectExamples, type TrainingContext } from './training-context.ts'

const MIN_TERMS = 3
const MAX_TERMS = 6
const MIN_MISSING_TERMS = 2
const SAMPLE_SIZE = 20

/**
 * Questions paired with the wrong document. Each uses terms from its own document, of which the other lacks
 * several. Without these, the head would treat any question that matches nothing as a paraphrase.
 */
export async function createMismatchedQuestions(
  questions: readonly LabelledQuestion[],
  context: TrainingContext,
  { share, seed }: { share: number; seed: number },
): Promise<CorruptedQuestion[]> {
  const answerable = share > 0 ? questions.filter((labelledQuestion) => labelledQuestion.answerable) : []
  const specific = await collectExamples(
    'Finding specific questions',
    answerable,
    context,
    async (documents, { question }) => {
      const { terms } = await parseQuery({ question, documents, engine: context.engine })
      const isSpecific = terms.length >= MIN_TERMS && terms.length <= MAX_TERMS && terms.some(({ isName }) => isName)
      return isSpecific && terms.every(({ isInDocuments }) => isInDocuments) ? [{ question, terms }] : []
    },
  )
  const selected = answerable.filter(({ id }) => createSeededRandom(seed, 'borrow', id).bernoulli(share))
  return collectExamples('Creating mismatched questions', selected, context, async ({ entries }, original) => {
    const { id, files } = original
    const isMissing = (term: string): boolean =>
      entries.every(({ index }) => findOccurrences(index.postings, term).passages.length === 0)
    const match = createSeededRandom(seed, 'question', id)
      .sample(specific, SAMPLE_SIZE)
      .find(({ terms }) => sumBy(terms, ({ text }) => Number(isMissing(text))) >= MIN_MISSING_TERMS)
    if (!match) return []
    return [
      {
        id: `${id} (mismatched)`,
        files,
        question: match.question,
        original,
        answerable: false,
        answers: [],
        pages: [],
      },
    ]
  })
}
