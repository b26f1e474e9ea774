import { type Field, getSpanText, type NumberedPage, type PageLayout, type Span } from '../../../page.ts'

/** Some lines of one page, by index, in reading order. */
export type Excerpt = { page: NumberedPage; lineIndexes: number[] }

/** The T5 reader's context. `positions` has each word's origin, and undefined for separators and hints. */
export type Window = {
  words: string[]
  positions: ({ page: NumberedPage; index: number } | undefined)[]
}

// Each separator is a single token of T5's vocabulary, which has no line break.
export const CELL_SEPARATOR = '|'
export const LINE_SEPARATOR = '»'
const GAP_SEPARATOR = '[...]'
const HINT_SEPARATOR = '='
const MIN_WRAPPED_LINE_WORDS = 8
const MAX_HINT_WORDS = 8

/** Serialises lines with their cell structure. The value of each of `hintedFields` is prefixed with its column heading. */
export function renderWindow(excerpts: readonly Excerpt[], hintedFields: ReadonlySet<Field> = new Set()): Window {
  const window: Window = { words: [], positions: [] }
  const append = (word: string, position?: Window['positions'][number]): void => {
    window.words.push(word)
    window.positions.push(position)
  }
  for (const { page, lineIndexes } of excerpts) {
    const cellStarts = new Set(page.cells.map(({ from }) => from))
    const hints = new Map(
      page.fields.filter((field) => hintedFields.has(field)).map((field) => [field.value.from, field]),
    )
    for (const word of ['page', `${page.number}:`]) append(word)
    for (const [order, lineIndex] of lineIndexes.entries()) {
      if (lineIndex !== (lineIndexes[order - 1] ?? -1) + 1) append(GAP_SEPARATOR)
      const line = page.lines[lineIndex]!
      for (let index = line.from; index < line.to; index++) {
        if (index > line.from && cellStarts.has(index) && !page.words[index - 1]!.text.endsWith(':'))
          append(CELL_SEPARATOR)
        for (const word of getHintWords(page, hints.get(index))) append(word)
        append(page.words[index]!.text, { page, index })
      }
      if (!isWrapped(page, line)) append(LINE_SEPARATOR)
    }
  }
  return window
}

function getHintWords({ words }: PageLayout, field: Field | undefined): string[] {
  if (!field) return []
  return [...field.above.flatMap((span) => getSpanText(words, span).split(' ')).slice(-MAX_HINT_WORDS), HINT_SEPARATOR]
}

/** Whether a line of running text continues on the next. */
function isWrapped({ blocks }: PageLayout, line: Span): boolean {
  const block = blocks.find(({ to }) => to > line.from)!
  return block.kind === 'prose' && line.to < block.to && line.to - line.from >= MIN_WRAPPED_LINE_WORDS
}
