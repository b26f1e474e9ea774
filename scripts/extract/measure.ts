// Prints the accuracy of `extract` on a JSONL file of {files, fields, table, columns, rows}, with no descriptions.

import { readFile } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { round, sum } from 'es-toolkit'
import { withTrainingContext } from '../../packages/cli/training-context.ts'
import { modeSchema } from '../../packages/core/answer.ts'
import { extract } from '../../packages/core/extract/extract.ts'
import { formatPointer } from '../../packages/core/extract/schema.ts'
import { isCorrectAnswer } from '../../packages/training/metrics/matching.ts'
import { createSchema, type LabelledRecord, matchRows } from './records.ts'

type Line = Pick<LabelledRecord, 'fields'> & { files: string[]; table: string; columns: string[]; rows: string[][] }
type Outcome = { isLabelled: boolean; isFilled: boolean; isCorrect: boolean; isFlagged: boolean }

const { values, positionals } = parseArgs({
  options: { mode: { type: 'string' }, cache: { type: 'string', default: '.cache/extract' } },
  allowPositionals: true,
})
const [labelsPath] = positionals
if (!labelsPath) throw new Error('Usage: measure.ts LABELS.jsonl [--mode MODE]')
const mode = modeSchema.optional().parse(values.mode)
const [fields, cells]: [Outcome[], Outcome[]] = [[], []]
let [labelledCellCount, questionCount, t5CallCount] = [0, 0, 0]
await withTrainingContext(values, async ({ engine: { encoders, ...adapters }, open }) => {
  // Each question calls the reranker once, and the joint pass never does.
  const rerank: typeof encoders.rerank = (...parameters) => {
    questionCount++
    return encoders.rerank(...parameters)
  }
  const generateAnswer: typeof encoders.generateAnswer = (...parameters) => {
    t5CallCount++
    return encoders.generateAnswer(...parameters)
  }
  const engine = { ...adapters, encoders: { ...encoders, rerank, generateAnswer } }
  for (const text of (await readFile(labelsPath, 'utf8')).trim().split('\n')) {
    const line: Line = JSON.parse(text)
    const table = { name: line.table, columns: line.columns, rows: line.rows }
    const documents = await Array.fromAsync(line.files, (file) => open(resolve(dirname(labelsPath), file)))
    const { data, needsReview } = await extract({ documents, schema: createSchema({ ...line, table }), engine, mode })
    const isFlagged = (...path: (string | number)[]): boolean => needsReview.includes(formatPointer(path))
    for (const [name, accepted] of Object.entries(line.fields)) {
      const value = data[name] as string | null
      const isCorrect = value === null ? accepted.length === 0 : isCorrectAnswer(value, accepted)
      fields.push({ isLabelled: accepted.length > 0, isFilled: value !== null, isCorrect, isFlagged: isFlagged(name) })
    }
    const rows = (data[table.name] as Record<string, string | null>[]).map((row) =>
      table.columns.map((name) => row[name]),
    )
    labelledCellCount += table.rows.flat().filter(Boolean).length
    for (const [row, results] of matchRows(rows, table).entries()) {
      for (const [column, isCorrect] of results.entries()) {
        const isCellFlagged = isFlagged(table.name, row, table.columns[column]!)
        if (rows[row]![column]) cells.push({ isLabelled: true, isFilled: true, isCorrect, isFlagged: isCellFlagged })
      }
    }
  }
})

const countCorrect = (outcomes: Outcome[]): number => sum(outcomes.map(({ isCorrect }) => Number(isCorrect)))
const formatAccuracy = (outcomes: Outcome[]): string =>
  `${round((100 * countCorrect(outcomes)) / outcomes.length, 1)}% of ${outcomes.length}`
console.log({
  fields: formatAccuracy(fields.filter(({ isLabelled }) => isLabelled)),
  precision: formatAccuracy(fields.filter(({ isFilled }) => isFilled)),
  cellF1: round((200 * countCorrect(cells)) / (cells.length + labelledCellCount), 1),
  unflaggedFields: formatAccuracy(fields.filter(({ isFlagged }) => !isFlagged)),
  unflaggedCells: formatAccuracy(cells.filter(({ isFlagged }) => !isFlagged)),
  fieldCount: fields.length,
  questionCount,
  t5CallCount,
  cellCount: cells.length,
})
