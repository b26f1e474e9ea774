import { getSpanText, type Page, type Span } from '../../core/page.ts'
import { formatLocation } from '../../core/page-location.ts'
import { layOutPage } from '../lay-out-page.ts'
import { extractPages } from './read-file.ts'

export async function readLayouts(bytes: Uint8Array | string): Promise<Page[]> {
  return (await extractPages(bytes)).map(layOutPage)
}

/** Each line, with a bar between its cells, but none after a label. */
export function formatLines({ words, lines, cells }: Page): string[] {
  return lines.map(({ from, to }) =>
    cells
      .filter((cell) => cell.from >= from && cell.to <= to)
      .map((cell) => getSpanText(words, cell))
      .join(' | ')
      .replace(': | ', ': '),
  )
}

/** Each field as `row label / column headers = value @ location`. */
export function formatFields(pages: readonly Page[]): string[] {
  return pages.flatMap((page) => {
    const getText = (span?: Span): string => (span ? getSpanText(page.words, span) : '')
    return page.fields.map(
      ({ left, above, value }) =>
        `${getText(left)} / ${above.map(getText).join(' ')} = ${getText(value)} @ ${formatLocation(page, value)}`,
    )
  })
}
