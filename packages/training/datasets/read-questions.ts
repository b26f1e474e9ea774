import { readFile } from 'node:fs/promises'
import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import { decodeUtf8 } from '../../core/utf8-text.ts'
import { parseLabelledLines, parseQuestionLines } from './json-lines.ts'
import { getMpDocVqaRecords, parseMpDocVqaLabelled, parseMpDocVqaQuestions } from './mp-docvqa.ts'
import { parseJson } from './parse.ts'
import type { InvalidLine, LabelledQuestion, Question, QuestionId } from './question.ts'

/** Reads JSONL, a JSON array or MP-DocVQA's layout. An invalid line keeps its position, so that a batch can continue. */
export async function readQuestions(path: string): Promise<(Question | InvalidLine)[]> {
  const text = await readText(path)
  const records = getMpDocVqaRecords(parseJson(text))
  return records ? parseMpDocVqaQuestions(records, path) : parseQuestionLines(text, path)
}

/** Reads questions with labels. An invalid line or a duplicate id throws, since either would skew a score or a fit. */
export async function readLabelledQuestions(path: string): Promise<LabelledQuestion[]> {
  const text = await readText(path)
  const records = getMpDocVqaRecords(parseJson(text))
  const lines = records ? parseMpDocVqaLabelled(records, path) : parseLabelledLines(text, path)
  const seenIds = new Set<QuestionId>()
  return lines.map((line) => {
    if ('error' in line) throw new PinpageError(line.error.code, line.error.message)
    if (seenIds.has(line.id)) {
      throw new PinpageError('invalid_request', `${path} has two questions with the id ${JSON.stringify(line.id)}.`)
    }
    seenIds.add(line.id)
    return line
  })
}

async function readText(path: string): Promise<string> {
  const bytes = await readFile(path).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code === 'ENOENT') throw new PinpageError('not_found', `There is no file ${path}.`, { cause })
    throw new PinpageError('invalid_request', `${path} can't be read: ${getErrorMessage(cause)}.`, { cause })
  })
  const text = decodeUtf8(bytes, path)
  if (!text.trim()) throw new PinpageError('empty_file', `${path} holds no questions.`)
  return text
}
