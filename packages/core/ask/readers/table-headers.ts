import { type Field, getSpanText, getSpanWords, type Page, type Span } from '../../page.ts'

/** A field with a row label and a column header. */
export type TableCell = Field & { left: Span }

const YEAR_IN_WORD = /(?<![\d.,])(19|20)\d\d(?![.,]?\d)|^FY\d\d$/

export function isTableCell(field: Field): field is TableCell {
  return field.left !== undefined && field.above.length > 0
}

export function joinHeaders({ words }: Page, headers: readonly Span[]): string {
  return headers.map((span) => getSpanText(words, span)).join(' ')
}

/** The last word in `headers` that contains a year. */
export function findYearHeader(page: Page, headers: readonly Span[]): Span | undefined {
  const years = headers.flatMap((header) =>
    getSpanWords(page, header).flatMap((word, index) =>
      YEAR_IN_WORD.test(word) ? [{ from: header.from + index, to: header.from + index + 1 }] : [],
    ),
  )
  return years.at(-1)
}
