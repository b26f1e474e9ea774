import type { Field, PageLayout, Span } from '../../core/page.ts'
import { CHECKED, UNCHECKED } from '../positioned-word.ts'

/** A check box or a radio button, and the words that name it. */
type Option = { mark: Span; name: Span; isChecked: boolean }

const CHECKED_MARKS = new Set([CHECKED, '☒', '☑', '◉'])
const UNCHECKED_MARKS = new Set([UNCHECKED, '☐'])

/**
 * The value of a label with options is the checked option, not the nearest one.
 * Each option is also a label, whose value is its mark.
 */
export function addChoiceFields(layout: PageLayout): PageLayout {
  const added: Field[] = []
  const linesOfOptions: Span[] = []
  /** The line above a list of options. */
  let heading: Span | undefined
  for (const line of layout.lines) {
    const options = findOptions(line, layout)
    if (options.length === 0) {
      heading = line
      continue
    }
    linesOfOptions.push(line)
    const start = Math.min(options[0]!.mark.from, options[0]!.name.from)
    const label = start > line.from ? { from: line.from, to: start } : undefined
    for (const { mark, name, isChecked } of options) {
      added.push({ value: mark, left: name, above: [], below: [] })
      if (isChecked && label) added.push({ value: name, left: label, above: [], below: [] })
      else if (isChecked && heading) added.push({ value: name, above: [heading], below: [] })
    }
    if (label) heading = label
  }
  if (added.length === 0) return layout
  const isOnOptions = (span?: Span): boolean =>
    linesOfOptions.some(({ from, to }) => span && span.from < to && from < span.to)
  // A lone mark in a table's cell keeps its row and column.
  const isMarkCell = ({ value }: Field): boolean =>
    value.to - value.from === 1 && isMark(layout.words[value.from]!.text)
  const kept = layout.fields.filter(
    (field) => !isOnOptions(field.value) || (isMarkCell(field) && field.above.length > 0),
  )
  return { ...layout, fields: [...kept, ...added] }
}

function isMark(text: string): boolean {
  return CHECKED_MARKS.has(text) || UNCHECKED_MARKS.has(text)
}

/** Names follow their marks, unless the line ends with a mark. A name never spans cells. */
function findOptions({ from, to }: Span, { words, cells }: PageLayout): Option[] {
  const marks: number[] = []
  for (let index = from; index < to; index++) if (isMark(words[index]!.text)) marks.push(index)
  const namesFollow = marks.at(-1) !== to - 1
  return marks.flatMap((wordIndex, index) => {
    const adjacentIndex = namesFollow ? wordIndex + 1 : wordIndex - 1
    const cell = cells.find((span) => span.from <= adjacentIndex && adjacentIndex < span.to)
    if (!cell) return []
    const name = namesFollow
      ? { from: adjacentIndex, to: Math.min(cell.to, marks[index + 1] ?? to) }
      : { from: Math.max(cell.from, (marks[index - 1] ?? from - 1) + 1), to: wordIndex }
    return name.from < name.to
      ? [{ mark: { from: wordIndex, to: wordIndex + 1 }, name, isChecked: CHECKED_MARKS.has(words[wordIndex]!.text) }]
      : []
  })
}
