import { getSpanText, type Page } from '../page.ts'
import { formatRoman, parseRoman } from './roman-numerals.ts'

/** The fraction of a page's height, at its top and at its bottom, in which its number is printed. */
const MARGIN = 0.12
const PAGE_NUMBER = /^(?:(?:page|p\.) ?\|? ?)?[-–—([ ]*(\d{1,4}|[ivxl]{1,7})[-–—)\] ]*(?:(?:of|\/) ?\d+|\| ?page)?$/
const TRAILING_PAGE_NUMBER = /(?:\bpage|\|) (\d{1,4}|[ivxl]{1,7})(?: of \d+)?$/
const NEIGHBOUR_OFFSETS = [-2, -1, 1, 2]

/** The numbers in the first and last lines of `page` that may be its printed page number, in lower case. */
export function findPageLabels({ words, cells }: Page): string[] {
  const top = words.reduce((min, { box }) => Math.min(min, box.top), MARGIN)
  const bottom = words.reduce((max, { box }) => Math.max(max, box.top), 1 - MARGIN)
  return cells.flatMap((cell) => {
    const { box } = words[cell.from]!
    if (box.top > Math.min(MARGIN, top + 2 * box.height) && box.top < Math.max(1 - MARGIN, bottom - 2 * box.height))
      return []
    const text = getSpanText(words, cell).toLowerCase()
    return (PAGE_NUMBER.exec(text) ?? TRAILING_PAGE_NUMBER.exec(text))?.[1] ?? []
  })
}

/**
 * The page, from 1, on which `label` is printed. A figure in a margin may be anything, so an Arabic label counts only if
 * it is in sequence with a nearby page's. Undefined unless exactly one page matches.
 */
export function findLabelledPage(pages: readonly { labels?: string[] }[], label: string): number | undefined {
  const romanValue = parseRoman(label)
  const getLabel = (offset: number): string =>
    romanValue ? formatRoman(romanValue + offset) : String(Number(label) + offset)
  const countNeighbours = (index: number): number =>
    NEIGHBOUR_OFFSETS.filter((offset) => pages[index + offset]?.labels?.includes(getLabel(offset))).length
  const printed = [...pages.keys()].filter((index) => pages[index]!.labels?.includes(label))
  const inSequence = printed.filter((index) => countNeighbours(index) > 0)
  // A chapter's first page often omits its number.
  const implied = [...pages.keys()].filter((index) => countNeighbours(index) > 2)
  const matches = [inSequence, implied, romanValue ? printed : []].find((indexes) => indexes.length > 0)
  return matches?.length === 1 ? matches[0]! + 1 : undefined
}
