// The model-written documents of labels/written.jsonl, typeset as PDFs.

import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { range, sum } from 'es-toolkit'
import { createTestPdf, type Text } from '../../packages/documents/testing/create-pdf.ts'
import { measureText } from '../../packages/documents/text/fonts.ts'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { completeLabels, type LabelRecord, readJsonLines } from './model-labels.ts'

/** `text` has a line for each row or paragraph, with ` | ` between cells. */
type WrittenDocument = { text: string; labels: LabelRecord[] }

// In points.
const MARGIN = 50
const TEXT_WIDTH = 560
const FONT_SIZE = 9
const LINE_HEIGHT = 13
const COLUMN_GAP = 28
const MIN_PAGE_HEIGHT = 800

export function readWrittenDocuments(): Promise<WrittenDocument[]> {
  return readJsonLines(new URL('labels/written.jsonl', import.meta.url))
}

/** Writes the documents to `directory`, and returns their questions. */
export async function createWrittenQuestions(directory: string): Promise<LabelledQuestion[]> {
  await mkdir(directory, { recursive: true })
  const questions: LabelledQuestion[] = []
  for (const [documentIndex, { text, labels }] of (await readWrittenDocuments()).entries()) {
    const name = `written-${documentIndex + 1}`
    const files = [join(directory, `${name}.pdf`)]
    await writeFile(files[0]!, await typesetDocument(text))
    for (const [index, record] of labels.entries()) {
      const pages = record.answerable === false ? [] : [1]
      questions.push({ ...completeLabels(record), id: `${name}-${index + 1}`, files, pages })
    }
  }
  return questions
}

/** One page, as large as its content. */
function typesetDocument(source: string): Promise<Uint8Array> {
  const rows = source.split('\n').flatMap((line) => (line.includes(' | ') ? [line.split(' | ')] : wrapParagraph(line)))
  const texts = rows.flatMap((cells, rowIndex) => {
    const widths = getColumnWidths(rows, rowIndex)
    const y = MARGIN + rowIndex * LINE_HEIGHT
    return cells.map((text, column): Text => ({ text, x: MARGIN + sum(widths.slice(0, column)), y, size: FONT_SIZE }))
  })
  const width = Math.max(TEXT_WIDTH, ...texts.map(({ text, x }) => x + getWidth(text))) + MARGIN
  const height = Math.max(MIN_PAGE_HEIGHT, texts.at(-1)!.y + MARGIN)
  return createTestPdf([texts], { size: { width, height } })
}

/** Rows of one cell. */
function wrapParagraph(paragraph: string): string[][] {
  const lines: string[] = []
  for (const word of paragraph.split(' ')) {
    const extended = `${lines.at(-1)} ${word}`
    if (lines.length > 0 && getWidth(extended) <= TEXT_WIDTH) lines[lines.length - 1] = extended
    else lines.push(word)
  }
  return lines.map((line) => [line])
}

/** Consecutive rows with the same number of cells share their columns. */
function getColumnWidths(rows: readonly string[][], rowIndex: number): number[] {
  const columnCount = rows[rowIndex]!.length
  const isOtherTable = ({ length }: string[]): boolean => length !== columnCount
  const start = rows.slice(0, rowIndex).findLastIndex(isOtherTable) + 1
  const rowCount = [...rows.slice(start), []].findIndex(isOtherTable)
  const table = rows.slice(start, start + rowCount)
  return range(columnCount).map((column) => COLUMN_GAP + Math.max(...table.map((cells) => getWidth(cells[column]!))))
}

function getWidth(text: string): number {
  return FONT_SIZE * measureText(text, false)
}
