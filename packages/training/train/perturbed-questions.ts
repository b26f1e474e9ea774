import { isFunctionWord } from '../../core/english/lexicon.ts'
import { getSpanText } from '../../core/page.ts'
import { compactText, extractTerms } from '../../core/text/terms.ts'
import type { LabelledQuestion } from '../datasets/question.ts'
import { createSeededRandom } from '../datasets/random.ts'
import type { CorruptedQuestion } from './corrupted-questions.ts'
import { collectExamples, type TrainingContext } from './training-context.ts'

const MIN_TERMS = 4
const MIN_PARAGRAPH_WORDS = 60
const NEGATED_SHARE = 0.25
const LOWER_CASE_WORD = /\b[a-z]{4,}\b/g

/**
 * Unanswerable questions that differ from an answerable one by one word: a negation is added, or a word shared with
 * the passage is replaced by another from it. They train the head to use the text reader's "no answer" logit.
 */
export function createPerturbedQuestions(
  questions: readonly LabelledQuestion[],
  context: TrainingContext,
  { share, seed }: { share: number; seed: number },
): Promise<CorruptedQuestion[]> {
  const selected = questions.filter(
    ({ id, question, answers, pages }) =>
      answers.length > 0 &&
      pages.length > 0 &&
      extractTerms(question).length >= MIN_TERMS &&
      createSeededRandom(seed, 'misword', id).bernoulli(share),
  )
  return collectExamples('Perturbing questions', selected, context, async (documents, original) => {
    const { id, files, question, answers, pages } = original
    const { words, blocks } = await documents.loadPage(pages[0]!)
    const block = blocks.find(
      (span) =>
        span.kind === 'prose' &&
        span.to - span.from >= MIN_PARAGRAPH_WORDS &&
        compactText(getSpanText(words, span)).includes(compactText(answers[0]!)),
    )
    if (!block) return []
    const random = createSeededRandom(seed, 'word', id)
    const listContentWords = (text: string): string[] =>
      (text.match(LOWER_CASE_WORD) ?? []).filter((word) => !isFunctionWord(word))
    const [questionWords, paragraphWords] = [listContentWords(question), listContentWords(getSpanText(words, block))]
    const replacedWord = random.shuffle(questionWords.filter((word) => paragraphWords.includes(word)))[0]
    // The same suffix usually preserves the part of speech.
    const getSuffix = (word = ''): string | undefined => /(ed|ing|s|ly|al|ion)$/.exec(word)?.[0]
    const replacements = paragraphWords.filter(
      (word) => !questionWords.includes(word) && getSuffix(word) === getSuffix(replacedWord),
    )
    const negated = question.replace(/\b(is|are|was|were|did|does|do|has|have|can)\b/, '$1 not')
    const perturbed =
      random.bernoulli(NEGATED_SHARE) || !replacedWord || replacements.length === 0
        ? negated
        : question.replace(replacedWord, random.pick(replacements))
    return perturbed === question
      ? []
      : [{ id: `${id} (perturbed)`, files, question: perturbed, original, answerable: false, answers: [], pages: [] }]
  })
}
