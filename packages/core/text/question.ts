import { decodeText } from '../decode-text.ts'
import { PinpageError } from '../errors.ts'
import { LIMITS } from '../limits.ts'

/** Returns `text` with its whitespace collapsed. Throws if it is empty or exceeds the length limit. */
export function checkQuestion(text: string): string {
  const question = text.replace(/\s+/g, ' ').trim()
  if (!/[\p{L}\p{N}]/u.test(question)) throw new PinpageError('invalid_request', 'The question is empty.')
  if (question.length <= LIMITS.questionCharacters) return question
  const message = `The question has ${question.length} characters, and the limit is ${LIMITS.questionCharacters}.`
  throw new PinpageError('too_large', message)
}

/** Parses a file that has one question per line. */
export function parseQuestionLines(bytes: Uint8Array): string[] {
  const lines = decodeText(bytes).split(/[\r\n]/)
  return lines.map((line) => line.trim()).filter(Boolean)
}
