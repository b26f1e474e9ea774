import { mapValues, sumBy, uniq } from 'es-toolkit'
import { isFunctionWord } from '../../english/lexicon.ts'
import { QUESTION_TYPE_CUES, RANGE_PROTOTYPES } from '../../english/question-types.ts'
import { extractKeyPhrase, extractSubject, getComparisonDirection, normalizeQuestion } from '../../english/questions.ts'
import { findOccurrences } from '../../indexing/postings.ts'
import { type Analyzer, ENGLISH_ANALYZER } from '../../languages/analyzer.ts'
import { dot, softmax } from '../../matrix.ts'
import { checkQuestion } from '../../text/question.ts'
import type { AskContext } from '../context.ts'
import type { DocumentSet } from '../document-set.ts'
import { embedPhrases } from './embed-phrases.ts'
import { QUESTION_TYPES, type Query, type Term } from './query.ts'
import { predictKind } from './question-kind.ts'
import { isInLanguage } from './question-language.ts'
import { translateQuestionWord } from './question-word.ts'
import { findTranslations } from './translate-terms.ts'

// Inverse temperatures: the differences between MiniLM's cosine similarities are small.
const TYPE_LOGIT_SCALE = 12
const RANGE_LOGIT_SCALE = 12
const KEYWORD_LOGIT = 2.5
const PROTOTYPES = [
  ...Object.values(RANGE_PROTOTYPES),
  ...QUESTION_TYPES.map((type) => QUESTION_TYPE_CUES[type].prototype),
]

export async function parseQuery({ question, ...context }: AskContext & { question: string }): Promise<Query> {
  context.signal?.throwIfAborted()
  const { analyzer } = context.documents
  const isEnglish = !analyzer || !isInLanguage(question, analyzer)
  const text = isEnglish ? normalizeQuestion(question) : checkQuestion(question)
  const glossedText = isEnglish ? text : await translateQuestionWord(text, context)
  const subject = extractSubject(text)
  const keyPhrase = isEnglish ? extractKeyPhrase(subject) : analyzer.extractContentWords(subject).join(' ') || text
  const vectors = await embedPhrases([text, keyPhrase, ...PROTOTYPES], context)
  const vector = vectors.get(text)!
  const getSimilarity = (phrase: string): number => dot(vector, vectors.get(phrase)!)
  const typeKeywords = mapValues(QUESTION_TYPE_CUES, ({ keywords }) => Number(keywords.test(glossedText.toLowerCase())))
  const probabilities = softmax(
    QUESTION_TYPES.map(
      (type) =>
        TYPE_LOGIT_SCALE * getSimilarity(QUESTION_TYPE_CUES[type].prototype) + KEYWORD_LOGIT * typeKeywords[type],
    ),
  )
  const terms = computeTerms(subject, context.documents)
  const translations =
    analyzer && isEnglish ? await findTranslations({ text, terms, searchVector: vector }, analyzer, context) : undefined
  const translate = (value: string): string => value.replace(/\p{L}+/gu, (word) => translations?.get(word) ?? word)
  return {
    ...(await predictKind(question, context.engine.heads)),
    originalText: question,
    text,
    vector: analyzer
      ? (await embedPhrases([glossedText], { ...context, documents: undefined })).get(glossedText)!
      : vector,
    searchVector: vector,
    terms: translations?.size ? computeTerms(translate(subject), context.documents) : terms,
    ...(analyzer && { analyzer, gloss: { question: glossedText, words: mapTermsToWords(text, translate, analyzer) } }),
    keyPhrase,
    keyPhraseVector: vectors.get(keyPhrase)!,
    typeKeywords,
    typeProbabilities: mapValues(QUESTION_TYPE_CUES, (_, type) => probabilities[QUESTION_TYPES.indexOf(type)]!),
    comparisonDirection: getComparisonDirection(text),
    rangeSide: Math.tanh(
      RANGE_LOGIT_SCALE * (getSimilarity(RANGE_PROTOTYPES.start) - getSimilarity(RANGE_PROTOTYPES.end)),
    ),
  }
}

function mapTermsToWords(text: string, translate: (word: string) => string, analyzer: Analyzer): Map<string, string> {
  const words = text.match(/[\p{L}\p{M}]+/gu) ?? []
  const entries = words.map((word) => [analyzer.extractTerms(translate(word)).join(' '), word] as const)
  return new Map(entries.filter(([term]) => term))
}

function computeTerms(subject: string, { entries, analyzer }: DocumentSet): Term[] {
  const { extractTerms, extractLabelTerms } = analyzer ?? ENGLISH_ANALYZER
  const passageCount = sumBy(entries, ({ index }) => index.passages.length)
  const names = new Set(extractTerms(subject.match(/(?<= )\p{Lu}\S*|\S*\d\S*/gu)?.join(' ') ?? ''))
  return uniq(extractLabelTerms(subject)).map((text) => {
    const frequency = sumBy(entries, ({ index }) => findOccurrences(index.postings, text).passages.length)
    const idf = Math.log(1 + (passageCount - frequency + 0.5) / (frequency + 0.5))
    return { text, idf, isInDocuments: frequency > 0 || isFunctionWord(text), isName: names.has(text) }
  })
}
