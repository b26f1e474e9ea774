import type { PinpageError } from '../core/errors.ts'
import type { Progress } from '../core/progress.ts'

const EXAMPLE = '"What is the total?"'

/** The bots' messages other than answers. */
export const NOTICES = {
  help: `Send me a document and a question, such as ${EXAMPLE}. I reply with the answer and its page, or say that the document doesn't have one.`,
  noFile:
    'I have no document to look in. Please send the question again with a file attached, such as a PDF or a scan.',
  internalError: 'Something went wrong on my side, so I have no answer. Please try again later.',
  noQuestion: (pageCount: number): string =>
    `I've read this file (${pageCount} ${pageCount === 1 ? 'page' : 'pages'}), but saw no question. Reply with one, such as ${EXAMPLE}.`,
  unreadable: ({ code, message }: PinpageError): string =>
    code === 'password_required'
      ? "I couldn't read this file, as it is locked with a password. Please send an unlocked copy, and not the password."
      : `I couldn't read this file. ${message}`,
  tooMany: (limit: number, noun: 'files' | 'questions'): string =>
    `I take ${limit} ${noun} at a time, and left out the rest. Please send those in another message.`,
  unreadFiles: (count: number): string =>
    `I haven't read ${count} older ${count === 1 ? 'file' : 'files'} yet. Ask again, and I read more of them.`,
  moreMatches: (names: readonly string[]): string => `${names.length} more: ${names.join(', ')}`,
  working: (progress?: Progress): string =>
    progress ? `Reading… ${progress.done} of ${progress.total} pages` : 'Looking for the answer…',
}
