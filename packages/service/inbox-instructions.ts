import type { Answer } from '../core/answer.ts'
import { PinpageError, toErrorBody } from '../core/errors.ts'
import { parseQuestionLines } from '../core/text/question.ts'
import { checkQuestionCount } from './answers.ts'
import { checkTenant, PREFIXES } from './prefixes.ts'

export const COLLECTION_QUESTIONS_NAME = 'collection-questions.txt'
/** The files that say what to read from the others in their directory. */
export const INSTRUCTION_FILE = /(^|\/)((?i:questions\.txt|schema\.json)|collection-questions\.txt)$/
export const MAX_QUESTIONS_BYTES = 1_000_000

export function readQuestions(bytes: Uint8Array, fileName = 'questions.txt'): string[] {
  if (bytes.length > MAX_QUESTIONS_BYTES) {
    throw new PinpageError('too_large', `${fileName} is over the limit of ${MAX_QUESTIONS_BYTES / 1e6} MB.`)
  }
  const questions = parseQuestionLines(bytes)
  checkQuestionCount(questions.length)
  return questions
}

/** An invalid question gets an `error`, and the others are answered. */
export async function answerEach(
  questions: string[],
  answer: (question: string) => Promise<Answer>,
): Promise<object[]> {
  const answers: object[] = []
  for (const question of questions) {
    const outcome = await answer(question).catch((cause: unknown) => {
      const error = toErrorBody(cause)
      if (error.code === 'invalid_request' || error.code === 'too_large') return { error }
      throw cause
    })
    answers.push({ question, ...outcome })
  }
  return answers
}

export function parseTenant(key: string): string {
  const [first, ...rest] = key.slice(PREFIXES.inbox.length).split('/')
  if (rest.length > 0) return checkTenant(first!.toLowerCase())
  throw new PinpageError('invalid_request', `Put the file in a tenant's directory, such as ${PREFIXES.inbox}acme/.`)
}

export function getParentPrefix(key: string): string {
  return key.slice(0, key.lastIndexOf('/') + 1)
}
