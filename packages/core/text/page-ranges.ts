import { range } from 'es-toolkit'
import { PinpageError } from '../errors.ts'

/** The page numbers in a `text` such as `1-3,7` or `10-`, in order. A range may end beyond `pageCount`. */
export function parsePageRanges(text: string, pageCount: number): number[] {
  const isSelected = new Uint8Array(pageCount + 1)
  for (const part of text.split(',')) {
    const [, first, dash, last] = /^(\d+)(?: ?([-–]) ?(\d+)?)?$/.exec(part.trim().replace(/\s+/g, ' ')) ?? []
    const from = Number(first)
    const to = dash ? Number(last ?? Infinity) : from
    if (!(from >= 1 && to >= from)) {
      throw new PinpageError(
        'invalid_request',
        `"${part.trim().slice(0, 40)}" is not a page or a range, such as 1-3,7.`,
      )
    }
    if (from > pageCount) {
      throw new PinpageError('invalid_request', `There is no page ${from}: the last page is ${pageCount}.`)
    }
    isSelected.fill(1, from, to + 1)
  }
  return range(1, pageCount + 1).filter((page) => isSelected[page])
}

/** The inverse of `parsePageRanges`, for sorted `pages`. */
export function formatPageRanges(pages: readonly number[]): string {
  const rangeStarts = pages.filter((page, index) => pages[index - 1] !== page - 1)
  const rangeEnds = pages.filter((page, index) => pages[index + 1] !== page + 1)
  return rangeStarts
    .map((first, index) => (first === rangeEnds[index] ? first : `${first}-${rangeEnds[index]}`))
    .join(', ')
}
