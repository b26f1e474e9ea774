import { basename } from 'node:path'
import type { Answer } from '../core/answer.ts'
import { type ErrorBody, type ErrorCode, PinpageError, toErrorBody } from '../core/errors.ts'

export type SkippedFile = { file: string; error: ErrorBody }

// These depend only on the file's bytes.
export const CONTENT_ERROR_CODES: ErrorCode[] = [
  'empty_file',
  'damaged_file',
  'unsupported_file',
  'too_large',
  'password_required',
]

/** Throws if one of `paths` doesn't exist, or if no file can be read. */
export function checkSkippedFiles(
  skipped: readonly SkippedFile[],
  readCount: number,
  paths: string | readonly string[],
): void {
  const isMissingArgument = ({ file, error }: SkippedFile): boolean =>
    error.code === 'not_found' && [paths].flat().includes(file)
  const fatal = skipped.find(isMissingArgument) ?? (readCount === 0 ? skipped[0] : undefined)
  if (fatal) throw new PinpageError(fatal.error.code, `${fatal.file}: ${fatal.error.message}`)
}

/** An error that concerns only `file` skips it. Any other is thrown. */
export function toSkippedFile(file: string, cause: unknown): SkippedFile {
  const error = toErrorBody(cause)
  if (![...CONTENT_ERROR_CODES, 'not_found', 'invalid_request'].includes(error.code)) throw cause
  return { file, error: { ...error, message: error.message.replace(`${file}: `, '') } }
}

/** The answer that a refusal lacks may be in a skipped file. */
export function addSkippedWarning(answer: Answer, skipped: readonly SkippedFile[]): Answer {
  if (skipped.length === 0) return answer
  const others = skipped.length > 1 ? ` and ${skipped.length - 1} more` : ''
  return { ...answer, warnings: [...answer.warnings, `${basename(skipped[0]!.file)}${others} couldn't be read.`] }
}
