import { partition, sortBy, sumBy, uniq } from 'es-toolkit'
import { type Field, getSpanText, type NumberedPage, overlaps, type Span } from '../../../page.ts'
import { matchFields } from '../fields/match-fields.ts'
import { type ExcerptOptions, rankExcerpts } from './rank-excerpts.ts'
import { type Excerpt, renderWindow, type Window } from './render-window.ts'

export type WindowOptions = ExcerptOptions

// The reader takes 640 tokens. The rest is for the question, the hints and the error of the estimate.
const MAX_WINDOW_TOKENS = 450
const MAX_HINTS = 8

/**
 * Packs the excerpts into windows, best first, and returns the one at `windowIndex` if there are that many.
 * `coverage` is the ranking head's probability that the answer is in it or in an earlier one.
 */
export async function selectWindow(
  windowIndex: number,
  options: WindowOptions,
): Promise<(Window & { coverage: number }) | undefined> {
  let remaining = await rankExcerpts(options)
  let packed: typeof remaining = []
  let coverage = 0
  for (let index = 0; index <= windowIndex; index++) {
    ;[packed, remaining] = packExcerpts(remaining)
    coverage += sumBy(packed, ({ prior }) => prior)
  }
  return packed.length > 0 ? { ...(await renderExcerpts(mergeExcerpts(packed), options)), coverage } : undefined
}

/** Returns the first excerpt with each later one that fits within the token limit, and the others. */
function packExcerpts<Item extends Excerpt>(excerpts: readonly Item[]): [Item[], Item[]] {
  const packed: Item[] = []
  return partition(excerpts, (excerpt) => {
    const isFitting = packed.length === 0 || estimateTokens(mergeExcerpts([...packed, excerpt])) <= MAX_WINDOW_TOKENS
    if (isFitting) packed.push(excerpt)
    return isFitting
  })
}

/** One excerpt for each page, in reading order. */
function mergeExcerpts(excerpts: readonly Excerpt[]): Excerpt[] {
  const groups = Map.groupBy(sortBy(excerpts, [({ page }) => page.number]), ({ page }) => page.number)
  return [...groups.values()].map((group) => ({
    page: group[0]!.page,
    lineIndexes: uniq(group.flatMap(({ lineIndexes }) => lineIndexes)).sort((a, b) => a - b),
  }))
}

/** A least-squares fit to T5's tokenizer, which lives with the model. Each cell ends in a separator. */
function estimateTokens(excerpts: readonly Excerpt[]): number {
  return sumBy(excerpts, ({ page: { words, lines, cells }, lineIndexes }) =>
    sumBy(lineIndexes, (index) => {
      const text = ` ${getSpanText(words, lines[index]!)}`
      const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0
      const cellCount = cells.filter((cell) => overlaps(cell, lines[index]!)).length
      const letterTokens = 0.09 * count(/\p{Ll}/gu) + 0.35 * count(/\p{Lu}/gu)
      return cellCount + 0.76 * count(/ /g) + letterTokens + 0.37 * count(/\d/g) + 0.67 * count(/[^\p{L}\d ]/gu)
    }),
  )
}

async function renderExcerpts(excerpts: readonly Excerpt[], options: WindowOptions): Promise<Window> {
  const tabularPages = excerpts.map(({ page, lineIndexes }) => ({
    ...page,
    fields: page.fields.filter(
      (field) => isInTable(page, field) && lineIndexes.some((index) => overlaps(page.lines[index]!, field.value)),
    ),
  }))
  const matches = await matchFields(tabularPages, options.query, options)
  const hintedFields = new Set(matches.slice(0, MAX_HINTS).map(({ field }) => field))
  return renderWindow(excerpts, hintedFields)
}

/** Serialised lines lose the alignment of a value with its column heading when either shares its line. */
function isInTable({ lines }: NumberedPage, { value, above }: Field): boolean {
  const isWholeLine = ({ from, to }: Span): boolean => lines.some((line) => line.from === from && line.to === to)
  return above.length > 0 && !(isWholeLine(value) && isWholeLine(above.at(-1)!))
}
