import { existsSync } from 'node:fs'
import { basename, dirname, resolve } from 'node:path'
import { z } from 'zod'
import { PinpageError } from '../../core/errors.ts'
import { parseRecord } from './parse.ts'
import type { LabelledQuestion, Question } from './question.ts'

const questionSchema = z.object({
  questionId: z.union([z.string(), z.number()]),
  question: z.string(),
  page_ids: z.array(z.string()).min(1),
})

// The test split has no labels.
const labelledSchema = questionSchema
  .extend({ answers: z.array(z.string()), answer_page_idx: z.int().min(0) })
  .refine((record) => record.answer_page_idx < record.page_ids.length, {
    path: ['answer_page_idx'],
    message: 'It must be an index into "page_ids"',
  })

/** The records of one of MP-DocVQA's splits, such as val.json. Undefined where the value is something else. */
export function getMpDocVqaRecords(value: unknown): unknown[] | undefined {
  return z.object({ data: z.array(z.unknown()), question: z.never().optional() }).safeParse(value).data?.data
}

export function parseMpDocVqaQuestions(records: unknown[], path: string): Question[] {
  const imageDirectory = findImageDirectory(path)
  return parseRecords(questionSchema, records, path).map((record) => toQuestion(record, imageDirectory))
}

export function parseMpDocVqaLabelled(records: unknown[], path: string): LabelledQuestion[] {
  const imageDirectory = findImageDirectory(path)
  return parseRecords(labelledSchema, records, path).map((record) => ({
    ...toQuestion(record, imageDirectory),
    answerable: true,
    answers: record.answers,
    pages: [record.answer_page_idx + 1],
  }))
}

function parseRecords<Output>(schema: z.ZodType<Output>, records: unknown[], path: string): Output[] {
  return records.map((record, index) => parseRecord(schema, record, `Record ${index + 1} of ${basename(path)}`))
}

function toQuestion(
  { questionId, question, page_ids }: z.infer<typeof questionSchema>,
  imageDirectory: string,
): Question {
  return { id: questionId, question, files: page_ids.map((page) => resolve(imageDirectory, `${page}.jpg`)) }
}

/** The questions and the images come as two archives, which people unpack into one directory or into sibling directories. */
function findImageDirectory(path: string): string {
  const directory = ['images', '../images'].map((name) => resolve(dirname(path), name)).find(existsSync)
  if (directory) return directory
  const message = `${basename(path)} needs MP-DocVQA's "images" directory in the same directory or its parent.`
  throw new PinpageError('not_found', message)
}
