import type { Span } from '../../../page.ts'

/** How a page marks the items of a list. */
export const LIST_STRUCTURES = [
  'markers',
  'titles',
  'lines',
  'headings',
  'column',
  'rowGroup',
  'matchingRows',
  'headers',
  'row',
  'inline',
  'labels',
  'entities',
  'names',
] as const

export type PageList = {
  structure: (typeof LIST_STRUCTURES)[number]
  /** The heading, lead-in or column header that names the items. */
  label: string
  /** The text around `label`, such as its section's heading or the table's caption. */
  context: string
  /** An item that wraps in a table cell has several spans. */
  items: Span[][]
  /** Equal for the parts of a list that may be on consecutive pages. */
  seriesKey?: string
  /** Whether earlier items are missing, as when the first number is 4. */
  isContinuation?: boolean
}
