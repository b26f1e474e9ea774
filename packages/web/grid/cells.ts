import type { Answer, Citation, Extraction } from '../../api/client/index.ts'
import {
  formatPointer,
  formatQuestion,
  getPathValue,
  type LeafProperty,
  REVIEW_THRESHOLD,
  type Scalar,
} from '../../api/client/records.ts'
import { getGuess } from '../get-guess.ts'
import type { Column } from './columns.ts'

/** The response to a column's query for one document. */
export type Outcome = { answer: Answer } | { extraction: Extraction } | { error: Error }
export type CellValue = Scalar | Scalar[]

/** The fields of a line of `pinpage train`'s input, except for `files`. */
export type Label = {
  question: string
  answerable: boolean
  answers: string[]
  pages: number[]
  kind?: 'yes-no' | 'list' | 'passage'
  items?: string[]
}

/** A value that the user has entered or confirmed. A table's cell answers no question, so it has no `label`. */
export type Correction = { value: CellValue; label?: Label }
/** One document's corrections, by `Cell.key`. */
export type Corrections = Readonly<Record<string, Correction>>

export type Cell = {
  key: string
  label: string
  property: LeafProperty
  /** The location of `value` in the document's record. */
  path: (string | number)[]
  question?: string
  state: 'pending' | 'failed' | 'doubtful' | 'confident' | 'reviewed'
  /** The corrected value, or else `readValue`. A table's value is its row count. */
  value: CellValue
  readValue: CellValue
  confidence?: number
  citations: Citation[]
  /** Undefined while the request is pending. */
  outcome?: Outcome
  /** Of a table. */
  rows?: Cell[][]
}

type ReadCell = Omit<Cell, 'value'>

export function createCell(
  { label, property, query }: Column,
  outcome: Outcome | undefined,
  corrections: Corrections,
): Cell {
  const question =
    'question' in query ? query.question : property.type === 'table' ? undefined : formatQuestion(property)
  const { path } = property
  const key = JSON.stringify([path, property.type, question])
  const cell: ReadCell = {
    key,
    label,
    property,
    path,
    question,
    outcome,
    state: 'pending',
    readValue: null,
    citations: [],
  }
  if (!outcome) return applyCorrection(cell, corrections)
  if ('error' in outcome) return applyCorrection({ ...cell, state: 'failed' }, corrections)
  if ('answer' in outcome) return applyCorrection(readAnswer(cell, outcome.answer), corrections)
  return applyCorrection(readExtraction(cell, outcome.extraction, corrections), corrections)
}

/** The cell, and the cells of its rows if it is a table. */
export function flattenCell(cell: Cell): Cell[] {
  return [cell, ...(cell.rows?.flat() ?? [])]
}

export function formatValue(value: CellValue): string {
  return [value ?? []].flat().join('; ')
}

function applyCorrection(cell: ReadCell, corrections: Corrections): Cell {
  const correction = corrections[cell.key]
  return correction ? { ...cell, state: 'reviewed', value: correction.value } : { ...cell, value: cell.readValue }
}

function readAnswer(cell: ReadCell, answer: Answer): ReadCell {
  const { answer: text, confidence, citations } = getGuess(answer) ?? answer
  // Only `not_found` states that the document lacks the value.
  const isConfident = (answer.answered || answer.reason === 'not_found') && confidence >= REVIEW_THRESHOLD
  return {
    ...cell,
    state: isConfident ? 'confident' : 'doubtful',
    readValue: answer.items ?? text,
    confidence,
    citations,
  }
}

function readExtraction(
  cell: ReadCell,
  { data, evidence, needsReview }: Extraction,
  corrections: Corrections,
): ReadCell {
  const doubtfulPointers = new Set(needsReview)
  function readPath(path: Cell['path']): Pick<Cell, 'path' | 'state' | 'readValue' | 'confidence' | 'citations'> {
    const pointer = formatPointer(path)
    const state = doubtfulPointers.has(pointer) ? 'doubtful' : 'confident'
    return {
      path,
      state,
      readValue: (getPathValue(data, path) ?? null) as CellValue,
      citations: [],
      ...evidence[pointer],
    }
  }

  const { property } = cell
  const field = { ...cell, ...readPath(cell.path) }
  const items: unknown[] = Array.isArray(field.readValue) ? field.readValue : []
  if (property.type === 'list') {
    const parts = items.map((_, index) => readPath([...cell.path, index]))
    const state = parts.some((part) => part.state === 'doubtful') ? 'doubtful' : field.state
    return { ...field, state, citations: parts.flatMap(({ citations }) => citations) }
  }
  if (property.type !== 'table') return field

  // The keys include what was read, so that a correction never moves to another row if a later extraction differs.
  const rows = items.map((item, index) =>
    property.columns.map((column) => {
      const reading = readPath([...cell.path, index, column.path.at(-1)!])
      const [key, label] = [JSON.stringify([reading.path, item]), `${column.phrase}, row ${index + 1}`]
      return applyCorrection({ ...reading, key, label, property: column, outcome: cell.outcome }, corrections)
    }),
  )
  const citations = rows.flat().flatMap((rowCell) => rowCell.citations)
  return { ...field, key: JSON.stringify([cell.path, rows.length]), readValue: rows.length, rows, citations }
}
