import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { maxBy, sumBy } from 'es-toolkit'
import { listFiles } from '../../packages/local/list-files.ts'
import { isCorrectAnswer } from '../../packages/training/metrics/matching.ts'
import { readJsonLines } from '../experiments/model-labels.ts'
import { createWrittenQuestions } from '../experiments/written-documents.ts'

export type LabelledTable = { name: string; columns: string[]; rows: string[][] }

/** `fields` has the accepted values of each name, and none if the document lacks it. */
export type LabelledRecord = { path: string; fields: Record<string, string[]>; table?: LabelledTable }

type Question = { question: string; answers?: string[]; answerable?: boolean; kind?: string }

const QUESTION_PREFIX = /^(?:what|who)(?:'s| is| was) (?:the|my|our) /i
const SENTENCE_START = /^(?:how|when|who|where|why|which|is|are|do|does|can|what|wann|wer|wie|quel\w*|qui|cu[aá]\w+) /i
const MAX_PHRASE_WORDS = 4

/** `questions` are records made of the labelled questions that are a short phrase. */
export type RecordSets = Record<'records' | 'questions', LabelledRecord[]>

/** The labels of the files under `directory`. */
export async function loadRecords(directory: string): Promise<RecordSets> {
  const paths = new Map<string, string>()
  for (const path of await listFiles([directory])) paths.set(hash('sha256', await readFile(path)), path)
  const readLabels = async <Line>(path: string): Promise<(Line & { path: string })[]> =>
    (await readJsonLines<Line & { sha256: string }>(new URL(path, import.meta.url))).flatMap((line) =>
      paths.has(line.sha256) ? [{ ...line, path: paths.get(line.sha256)! }] : [],
    )
  return {
    records: await readLabels<LabelledRecord>('labels/records.jsonl'),
    questions: groupQuestions(await readLabels<Question>('../experiments/labels/everyday.jsonl')),
  }
}

/** The labels of the model-written documents, which are typeset into `directory`. */
export async function loadWrittenRecords(directory: string): Promise<RecordSets> {
  const questions = await createWrittenQuestions(directory)
  const records = await readJsonLines<Pick<LabelledRecord, 'fields'> & { name: string }>(
    new URL('labels/written-records.jsonl', import.meta.url),
  )
  return {
    records: records.map(({ name, fields }) => ({ path: join(directory, name), fields })),
    questions: groupQuestions(questions.map((question) => ({ ...question, path: question.files[0]! }))),
  }
}

function groupQuestions(questions: readonly (Question & { path: string })[]): LabelledRecord[] {
  return Array.from(
    Map.groupBy(questions, ({ path }) => path),
    ([path, group]) => ({ path, fields: Object.fromEntries(group.flatMap(toField)) }),
  ).filter(({ fields }) => Object.keys(fields).length > 0)
}

function toField({ question, answers, answerable, kind }: Question): [string, string[]][] {
  const phrase = question.replace(QUESTION_PREFIX, '').replace(/\?$/, '')
  const isPhrase = !kind && !SENTENCE_START.test(phrase) && phrase.split(' ').length <= MAX_PHRASE_WORDS
  return isPhrase && (answers?.length || answerable === false) ? [[phrase, answers ?? []]] : []
}

/** Every property is a string with no description, which is the least that a schema can say. */
export function createSchema({ fields, table }: Omit<LabelledRecord, 'path'>): object {
  const createObject = (names: string[]): { type: string; properties: Record<string, object> } => ({
    type: 'object',
    properties: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
  })
  const schema = createObject(Object.keys(fields))
  if (table) schema.properties[table.name] = { type: 'array', items: createObject(table.columns) }
  return schema
}

/** Whether each cell of `rows` is correct, with each labelled row matched to the row that fits it best. */
export function matchRows(
  rows: readonly (string | null | undefined)[][],
  { rows: labels }: LabelledTable,
): boolean[][] {
  const results = rows.map((row) => row.map(() => false))
  const remaining = new Set(rows.keys())
  for (const label of labels) {
    const compareRow = (index: number): boolean[] =>
      rows[index]!.map((text, column) => Boolean(label[column]) && isCorrectAnswer(text, [label[column]!]))
    const best = maxBy([...remaining], (index) => sumBy(compareRow(index), Number))
    if (best === undefined || !compareRow(best).includes(true)) continue
    results[best] = compareRow(best)
    remaining.delete(best)
  }
  return results
}

/** Documents of one issuer have names with the same first two words, and belong to one fold. */
export function getFold({ path }: LabelledRecord, foldCount: number): number {
  const issuer = basename(path).split(/[-.]/).slice(0, 2).join()
  return Number.parseInt(hash('sha256', issuer).slice(0, 6), 16) % foldCount
}
