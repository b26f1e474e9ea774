import { uniq } from 'es-toolkit'
import { wordAnswer } from '../core/answer-wording.ts'
import { formatCsvRow } from '../core/text/csv.ts'
import type { AnswerLine } from './answer-lines.ts'

/** The byte-order mark makes Excel read the file as UTF-8. */
export function formatHeaderRow(questions: readonly string[]): string {
  const columns = questions.flatMap((question) => [
    question,
    ...['value', 'confidence', 'page'].map((name) => `${question} (${name})`),
  ])
  return `\ufeff${formatCsvRow(['file', ...columns, 'notes', 'error'])}`
}

/** `lines` has the outcome of each of `questions`. */
export function formatFileRow(file: string, questions: readonly string[], lines: readonly AnswerLine[]): string {
  const columns = lines.flatMap((line) => {
    if ('error' in line || !line.answered) return ['', '', '', '']
    const { answer, value, confidence, citations } = line
    return [answer!, (value?.type === 'date' ? value.date : value?.amount) ?? '', confidence, citations[0]!.page]
  })
  const notes = lines.flatMap((line, index) => {
    if ('error' in line) return []
    // A warning is about the file, so it names no question.
    const { headline, notes } = wordAnswer({ ...line, warnings: [] })
    const sentences = line.answered ? notes : [headline, ...notes]
    return [...(sentences.length > 0 ? [`[${questions[index]}] ${sentences.join(' ')}`] : []), ...line.warnings]
  })
  const errors = lines.flatMap((line) => ('error' in line ? [line.error.message] : []))
  return formatCsvRow([file, ...columns, uniq(notes).join(' '), uniq(errors).join(' ')])
}
