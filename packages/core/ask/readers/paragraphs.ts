import { median } from 'es-toolkit'
import { getSpanWords, type PageLayout, type Span, type Word } from '../../page.ts'
import { endsSentence } from '../../text/sentences.ts'

/** A paragraph of prose, a list item, a heading or a table row. */
export type Paragraph = Span & {
  /** The bullet or number that is its first word. */
  marker?: string
  /** Whether it is a line of several cells, not counting a marker. */
  isRow: boolean
  isHeading: boolean
}

// Symbol fonts map their bullets to the private use area.
const BULLET = /^[•●○◦▪▫■□‣⁃∙·*+»›►▶➢➤→✓✔❖◆♦§o\-–—\p{Co}]$/u
const ORDINAL = /^(\(?(\d{1,2}|[a-zA-Z]|[ivx]{2,4}|[IVX]{2,4})[.)]|\d{1,2}(\.\d{1,2})+\.?)$/
const ATTACHED_BULLET = /^[•●▪■\p{Co}]/u
const MAX_HEADING_WORDS = 12
// Relative to the page's median font size.
const MIN_HEADING_SIZE = 1.15
const MIN_WRAPPED_LINE_WORDS = 5
// In line heights.
const MAX_LINE_GAP = 1.6

const paragraphCache = new WeakMap<PageLayout['lines'], Paragraph[]>()

/** Joins the page's wrapped lines. The paragraphs cover each word once, in reading order. */
export function splitParagraphs(page: PageLayout): Paragraph[] {
  const paragraphs = paragraphCache.get(page.lines) ?? joinLines(page)
  paragraphCache.set(page.lines, paragraphs)
  return paragraphs
}

export function isOrdinal(word: string): boolean {
  return ORDINAL.test(word)
}

/** Equal for words that are printed alike. */
export function getStyleKey({ size, bold }: Word): string {
  return `${Math.round(Math.log(size) * 8)} ${bold ?? false}`
}

function joinLines(page: PageLayout): Paragraph[] {
  const { words, lines, cells, blocks } = page
  const bodySize = median(words.map(({ size }) => size))
  const cellStarts = new Set(cells.map(({ from }) => from))
  const paragraphs: Paragraph[] = []
  let blockIndex = -1
  let blockRight = 0
  for (const [index, line] of lines.entries()) {
    const startsBlock = blocks[blockIndex + 1]?.from === line.from
    if (startsBlock) blockRight = getRight(words.slice(line.from, blocks[++blockIndex]!.to))
    const marker = findMarker(page, line)
    const textFrom = line.from + Number(marker === words[line.from]!.text)
    const isRow =
      blocks[blockIndex]!.kind === 'table' &&
      // A list item's title, such as "Price:", is a cell too.
      words
        .slice(textFrom, line.to - 1)
        .some(({ text }, offset) => cellStarts.has(textFrom + 1 + offset) && !(marker && text.endsWith(':')))
    const last = paragraphs.at(-1)
    const isTitle =
      line.from > 0 &&
      line.to - line.from < MIN_WRAPPED_LINE_WORDS &&
      endsSentence(words, line.from - 1) &&
      !endsSentence(words, line.to - 1)
    const isNew = marker || isRow || isTitle
    if (last && !isNew && isWrapped(page, last, lines[index - 1]!, startsBlock ? undefined : blockRight))
      last.to = line.to
    else paragraphs.push({ ...line, marker, isRow, isHeading: false })
  }
  return paragraphs.map((paragraph) => ({ ...paragraph, isHeading: isHeading(page, paragraph, bodySize) }))
}

function findMarker({ words }: PageLayout, { from, to }: Span): string | undefined {
  const { text } = words[from]!
  if (BULLET.test(text) || isOrdinal(text)) return to - from > 1 ? text : undefined
  return ATTACHED_BULLET.exec(text)?.[0]
}

/** Whether the line after `lastLine` continues `paragraph`. `blockRight` is undefined if that line starts a block. */
function isWrapped({ words }: PageLayout, paragraph: Paragraph, lastLine: Span, blockRight?: number): boolean {
  const [last, next] = [words[lastLine.to - 1]!, words[lastLine.to]!]
  const lineHeight = last.box.height
  if (next.box.top - last.box.top - lineHeight > MAX_LINE_GAP * lineHeight) return false
  const isLongLine = lastLine.to - lastLine.from >= MIN_WRAPPED_LINE_WORDS
  if (/^\p{Ll}+\P{L}?$/u.test(next.text) && (isLongLine || paragraph.marker) && !/[.:;]$/.test(last.text)) return true
  if (next.box.top <= last.box.top || paragraph.isRow) return false
  const hasHangingIndent =
    paragraph.marker !== undefined && Math.abs(next.box.left - words[paragraph.from + 1]!.box.left) < lineHeight / 3
  if (hasHangingIndent && getStyleKey(next) === getStyleKey(last) && next.box.top - last.box.top < 1.7 * lineHeight)
    return true
  if (blockRight === undefined || (last.bold !== next.bold && words[lastLine.from]!.bold === last.bold)) return false
  // A line that had room for the next word was ended on purpose. Proportional text leaves some slack.
  const lineWidth = blockRight - words[lastLine.from]!.box.left
  return isLongLine && getRight([last]) + next.box.width > blockRight - 0.1 * lineWidth
}

function isHeading(page: PageLayout, paragraph: Paragraph, bodySize: number): boolean {
  const { from, to, marker, isRow } = paragraph
  if (isRow || to - from > MAX_HEADING_WORDS) return false
  const words = page.words.slice(from + Number(marker !== undefined && to - from > 1), to)
  const text = getSpanWords(page, paragraph).join(' ')
  if (!/\p{L}{2}/u.test(text)) return false
  if (words.every(({ bold, size }) => bold || size >= MIN_HEADING_SIZE * bodySize)) return true
  return !endsSentence(page.words, to - 1) && /^\P{Ll}*\p{Lu}{3}\P{Ll}*$/u.test(text)
}

function getRight(words: readonly Word[]): number {
  return words.reduce((right, { box }) => Math.max(right, box.left + box.width), 0)
}
