import { MONTH_PATTERN } from '../../core/english/lexicon.ts'
import type { Row } from './rows.ts'
import { createRun, type Run } from './runs.ts'

const MAX_LABEL_WORDS = 7
const MAX_WORDS_BEFORE_LATER_COLON = 2
const IS_MONTH = new RegExp(`^${MONTH_PATTERN}$`, 'i')
// In line heights.
const MAX_SPACE_WIDTH = 0.35

export function endsInColon({ words }: Run): boolean {
  return words.at(-1)!.text.endsWith(':')
}

/** Splits cells such as "Date: 3 May Time: 10:00" into labels and values. */
export function splitAtColons(row: Row): Row {
  return row.flatMap((cell) => {
    const { words } = cell
    const colons = words.flatMap((word, index) => (word.text.endsWith(':') ? [index] : []))
    if (colons.length === 0 || colons[0]! >= MAX_LABEL_WORDS) return [cell]
    const cuts = colons.flatMap((colon, colonIndex) => [
      colonIndex === 0 ? 0 : findLabelStart(cell, colons[colonIndex - 1]! + 1, colon),
      colon + 1,
    ])
    return splitCell(cell, cuts)
  })
}

/** Where the label that ends at `colon` starts, given that the value before it starts at `from`. */
function findLabelStart({ words }: Run, from: number, colon: number): number {
  const getGapBefore = (index: number): number => words[index]!.frame.left - words[index - 1]!.frame.right
  let start = colon
  for (let index = colon - 1; index > from && index >= colon - MAX_WORDS_BEFORE_LATER_COLON; index--) {
    if (/\d/.test(words[index]!.text) || words[index]!.bold !== words[colon]!.bold) break
    if (/\d/.test(words[index - 1]!.text) || getGapBefore(index) > 1.2 * getGapBefore(start)) start = index
  }
  return start
}

/** The number of words of label in a short cell with no colon, such as "Order no. 4417". 0 where there is none. */
export function countInlineLabelWords({ words }: Run): number {
  if (words.length > 2 * MAX_LABEL_WORDS) return 0
  const [first] = words
  const figure = words.findIndex((word) => /\d|^\p{Sc}$/u.test(word.text) || word.bold !== first!.bold)
  // A date starts with its month.
  const length = IS_MONTH.test(words[figure - 1]?.text ?? '') ? figure - 1 : figure
  return length > 0 && length <= MAX_LABEL_WORDS && /\p{L}/u.test(first!.text) ? length : 0
}

/** Splits a cell that runs into the next one, at a word that starts where cells of the rows nearby do. */
export function splitAtColumns(row: Row, nearby: readonly Row[]): Row {
  const edges = nearby.filter((other) => other !== row).flatMap((other) => other.slice(1).map(({ left }) => left))
  if (edges.length === 0) return row
  return row.flatMap((cell) => {
    const { words, lineHeight } = cell
    if (words.length === 1) return cell
    const gaps = words.slice(1).map((word, index) => word.frame.left - words[index]!.frame.right)
    const space = Math.min(...gaps.filter((gap) => gap > 0), MAX_SPACE_WIDTH * lineHeight)
    const cuts = gaps.flatMap((gap, index) => {
      const [before, word] = [words[index]!, words[index + 1]!]
      const isIrregular = gap > 1.4 * space || before.bold !== word.bold || (gap < 0 && gap > -2 * lineHeight)
      return isIrregular && edges.some((edge) => Math.abs(edge - word.frame.left) < lineHeight / 4) ? [index + 1] : []
    })
    return splitCell(cell, cuts)
  })
}

function splitCell(cell: Run, cuts: readonly number[]): Run[] {
  if (cuts.length === 0) return [cell]
  const edges = [...new Set([0, ...cuts, cell.words.length])]
  return edges.slice(1).map((to, index) => createRun(cell.words.slice(edges[index], to)))
}
