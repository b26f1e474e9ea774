import { QUESTION_TYPE_CUES } from '../../english/question-types.ts'
import type { LanguageAnalyzer } from '../../languages/analyzer.ts'
import type { KindPrediction } from './question-kind.ts'

export type QuestionType = keyof typeof QUESTION_TYPE_CUES
export const QUESTION_TYPES = Object.keys(QUESTION_TYPE_CUES) as QuestionType[]

export type Term = {
  text: string
  /** BM25's inverse document frequency, over the document set's passages. */
  idf: number
  isInDocuments: boolean
  /** A number, or a word that the question capitalises. */
  isName: boolean
}

export type Query = KindPrediction & {
  originalText: string
  /** The normalised question, which the models receive. */
  text: string
  /** The English MiniLM's, which the heads are fitted on. */
  vector: Float32Array
  /** From the model that indexed the documents. For English ones it is `vector`. */
  searchVector: Float32Array
  terms: Term[]
  /** Of `terms`, if the documents aren't in English. */
  analyzer?: LanguageAnalyzer
  /** With `analyzer`: `text` with an English interrogative, and the question's word for each of the documents' terms. */
  gloss?: { question: string; words: Map<string, string> }
  /** The words that describe the answer, for comparison with labels. */
  keyPhrase: string
  keyPhraseVector: Float32Array
  /** 1 for each type whose keywords the question contains, otherwise 0. */
  typeKeywords: Record<QuestionType, number>
  /** These sum to 1. */
  typeProbabilities: Record<QuestionType, number>
  /** From 1, for the start of a range, to -1, for its end. */
  rangeSide: number
  /** 1 if the question asks for the larger or largest, -1 for the smaller or smallest, otherwise 0. */
  comparisonDirection: number
}
