import { uniq } from 'es-toolkit'
import type { Citation } from '../core/answer.ts'
import { type Wording, wordAnswer } from '../core/answer-wording.ts'
import { ask } from '../core/ask/ask.ts'
import type { Engine } from '../core/engine.ts'
import { PinpageError, toErrorBody } from '../core/errors.ts'
import type { Turn } from '../core/history.ts'
import type { IndexedDocument } from '../core/indexing/index-document.ts'
import type { Delivery } from '../core/ports/queue.ts'
import { HTTP_STATUS_BY_CODE } from '../remote/http-status.ts'
import { type Conversation, loadTurns, saveTurns } from './conversation.ts'
import { NOTICES } from './notices.ts'

export type Finding = Wording & {
  question: string
  citation?: Citation
  /** In a report on several files, the cited one. */
  source?: { name: string; document: IndexedDocument }
}

/** A bot's results for one file, in plain text. */
export type Report = {
  name: string
  document?: IndexedDocument
  findings: Finding[]
  /** About the file as a whole. */
  notes: string[]
  /** An internal error, as opposed to an unreadable file. `notes` reports it without its details. */
  error?: Error
}

export type SentFile = { name: string; conversation: Conversation; open(): Promise<IndexedDocument> }

export async function createReport(
  { name, conversation, open }: SentFile,
  questions: readonly string[],
  engine: Engine,
): Promise<Report> {
  try {
    const document = await open()
    const findings: Finding[] = []
    const warnings = [...document.manifest.warnings]
    const history: Turn[] = await loadTurns(document.manifest.id, conversation, engine)
    for (const question of questions) findings.push(await answerQuestion(document, question, engine, warnings, history))
    if (questions.length > 0) await saveTurns(document.manifest.id, conversation, history, engine)
    const prompts = questions.length === 0 ? [NOTICES.noQuestion(document.manifest.pageCount)] : []
    return { name, document, findings, notes: [...prompts, ...uniq(warnings)] }
  } catch (error) {
    if (isClientError(error)) return { name, findings: [], notes: [NOTICES.unreadable(error)] }
    return { name, findings: [], notes: [NOTICES.internalError], error: error as Error }
  }
}

/** An internal error is reported to the sender only if it is permanent or this is the last attempt. */
export function throwIfRetryable({ error }: Report, { isLastAttempt }: Delivery): void {
  if (error && !isLastAttempt && toErrorBody(error).retryable) throw error
}

/** Adds the answer's warnings to `warnings`, so that each appears once for the file, and the turn to `history`. */
async function answerQuestion(
  document: IndexedDocument,
  question: string,
  engine: Engine,
  warnings: string[],
  history: Turn[],
): Promise<Finding> {
  try {
    const answer = await ask({ documents: [document], question, history, engine })
    history.push({ question, answer: answer.answer })
    warnings.push(...answer.warnings)
    return { question, citation: answer.citations[0], ...wordAnswer({ ...answer, warnings: [] }) }
  } catch (error) {
    if (!isClientError(error)) throw error
    return { question, headline: error.message, notes: [] }
  }
}

export function isClientError(error: unknown): error is PinpageError {
  return error instanceof PinpageError && !error.retryable && HTTP_STATUS_BY_CODE[error.code] < 500
}
