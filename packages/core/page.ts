import { uniqBy } from 'es-toolkit'

/** Fractions of the page as displayed, from its top left. */
export type Box = { left: number; top: number; width: number; height: number }

export type Word = {
  text: string
  box: Box
  /** The font size, in any unit that is constant within the page. */
  size: number
  bold?: true
  /** From 0 to 1, on words that OCR read. */
  confidence?: number
}

/** A range of word indexes: `from` is inclusive and `to` is exclusive. */
export type Span = { from: number; to: number }

/** A value and its labels: the text on its left or above it, or a table cell's row and column headers. */
export type Field = {
  value: Span
  /** Further lines that may belong to the value, as an address's do. */
  below: Span[]
  left?: Span
  /** From the top down. */
  above: Span[]
  /** The heading of the group of table rows that contains the field. */
  section?: Span
  /** The rest of a table cell whose words aren't consecutive. Unlike `below`, it is always part of the value. */
  wrapped?: Span[]
  /** Replaces `left` as the label's text, if the label is wrapped or qualified by a merged row heading. */
  rowLabel?: Span[]
  /** The column heading of a table that starts on an earlier page. `above` is then empty. */
  inheritedHeader?: string
}

export type Block = Span & { kind: 'prose' | 'table' }

export type PageLayout = {
  /** In reading order. */
  words: Word[]
  /** Each is one line of one column, or one row of a table. */
  lines: Span[]
  /** The segments of lines between wide gaps. */
  cells: Span[]
  blocks: Block[]
  fields: Field[]
}

/** A sheet cell's A1 name, and its top left corner in the page's units. */
export type CellAnchor = [name: string, left: number, top: number]

/** Where a page comes from in the original file, if its page number doesn't say so. */
export type PageSource = {
  /** The attached file's name, after those of the attachments that contain it. */
  attachment?: string
  attachmentPage?: number
  slide?: number
  sheet?: string
  /** Row by row. */
  cells?: CellAnchor[]
}

export type PageMetadata = {
  /** As displayed: in points for a PDF, and in pixels for an image. */
  width: number
  height: number
  /** Where the words came from. `layer` is a scan with another program's OCR behind it. */
  origin: 'text' | 'layer' | 'ocr' | 'mixed'
  /** The fraction of the page that images cover. */
  imageShare: number
  /** Why the page couldn't be read. Such a page has no words. */
  unreadable?: string
  /** An annotation on the page embeds a file, which isn't read. */
  hasAttachments?: true
  source?: PageSource
  /** The horizontal and vertical lines that the page draws, or the cell borders that its markup implies. */
  rules?: Box[]
}

export type Page = PageMetadata & PageLayout

export type NumberedPage = Page & {
  /** From 1, across the documents of a question. */
  number: number
}

const MIN_IMAGE_SHARE = 0.5

/** Whether a page may show more than its words contain: it is a scan, or mostly covered by images. */
export function isImagePage({ origin, imageShare }: PageMetadata): boolean {
  return origin === 'ocr' || origin === 'mixed' || (origin === 'text' && imageShare >= MIN_IMAGE_SHARE)
}

export function overlaps(a: Span, b: Span): boolean {
  return a.from < b.to && b.from < a.to
}

export function dedupeSpans(spans: readonly Span[]): Span[] {
  return uniqBy(spans, ({ from, to }) => `${from} ${to}`)
}

export function getSpanWords({ words }: PageLayout, { from, to }: Span): string[] {
  return words.slice(from, to).map(({ text }) => text)
}

export function getSpanBox({ words }: PageLayout, { from, to }: Span): Box {
  return getBoundingBox(words.slice(from, to).map(({ box }) => box))
}

export function getSpanText(words: readonly Word[], { from, to }: Span): string {
  return words
    .slice(from, to)
    .map((word) => word.text)
    .join(' ')
}

export function getBoundingBox(boxes: readonly Box[]): Box {
  const left = Math.min(...boxes.map((box) => box.left))
  const top = Math.min(...boxes.map((box) => box.top))
  const right = Math.max(...boxes.map((box) => box.left + box.width))
  const bottom = Math.max(...boxes.map((box) => box.top + box.height))
  return { left, top, width: right - left, height: bottom - top }
}
