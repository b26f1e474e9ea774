import type { ErrorBody } from '../../core/errors.ts'
import type { Turn } from '../../core/history.ts'

export type QuestionId = string | number

/** `files` are absolute paths that, in this order, make one document. With `collection`, each is a document of its own. */
export type Question = {
  id: QuestionId
  files: string[]
  question: string
  history?: readonly Turn[]
  collection?: boolean
}

export const LABEL_KINDS = ['yes-no', 'list', 'passage', 'computed', 'phrase'] as const

export type Labels = {
  answerable: boolean
  /** Accepted answers. None on an answerable question means that only the page is scored. */
  answers: string[]
  /** Counted from 1 across the files. Any one of them counts as correct. */
  pages: number[]
  /** In a collection, the path of the file that has the answer. `pages` are that file's. */
  file?: string
  /** The parts of an answer that is a list. */
  items?: string[]
  /** How an answer is compared with `answers`. By default it must have their numbers and nearly all their letters. */
  kind?: (typeof LABEL_KINDS)[number]
}

export type LabelledQuestion = Question & Labels

/** A line that fails validation. Its message names the line. */
export type InvalidLine = { id: QuestionId; error: ErrorBody }
