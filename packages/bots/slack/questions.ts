import { unescape as unescapeEntities } from 'es-toolkit'
import { extractQuestions, extractTopics, isAcknowledgement } from '../questions/questions.ts'

// "Across all files: ..." and "... in all our documents?"
const ALL_FILES = /\s*\b(?:across|in|from|search) all (?:(?:of )?(?:the|my|our|these) )?(?:files|documents)\b[:,]?/i

/** `markup` without its request to use every file of the conversation, or undefined if it has none. */
export function removeAllFilesRequest(markup: string): string | undefined {
  return ALL_FILES.test(markup) ? markup.replace(ALL_FILES, '') : undefined
}

/** The questions in a Slack message, and whether it is an acknowledgement. */
export function readSlackText(markup: string): { questions: string[]; isAcknowledgement: boolean } {
  const lines = stripMarkup(markup).split('\n')
  const unquoted = lines.filter((line) => !line.trimStart().startsWith('>')).join('\n')
  // A quotation is context, unless it is all there is.
  const text = unquoted.trim() ? unquoted : lines.map((line) => line.replace(/^\s*>+/, '')).join('\n')
  const questions = extractQuestions(text)
  return {
    questions: questions.length > 0 ? questions : extractTopics(text),
    isAcknowledgement: isAcknowledgement(text),
  }
}

function stripMarkup(markup: string): string {
  const text = markup
    .replace(/<[@!][^<>]*>[,:]?/g, '')
    .replace(/<([^<>|]*)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => label || target)
    .replace(/(?<![\p{L}\p{N}]):(?:[a-z][\w+-]*|[+-]1):/gu, '')
    .replaceAll('`', '')
    .replace(/(?<!\S)([*_~])(\S[^\n*_~]*)\1(?![\p{L}\p{N}])/gu, '$2')
  return unescapeEntities(text)
}
