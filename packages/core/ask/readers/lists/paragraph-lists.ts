import { getSpanText, type Page, type Span } from '../../../page.ts'
import { groupAdjacent } from '../../../tables/body-rows.ts'
import { endsSentence } from '../../../text/sentences.ts'
import { getStyleKey, isOrdinal, type Paragraph, splitParagraphs } from '../paragraphs.ts'
import type { PageList } from './page-list.ts'

const MAX_LABEL_WORDS = 20
const MAX_TITLE_WORDS = 12
const MAX_LINE_ITEM_WORDS = 40
// As a fraction of the page's width.
const INDENT_TOLERANCE = 0.012
const FIRST_ORDINAL = /^\W?[1aAiI]\W$|\.1\.?$/

/** The lists whose items are paragraphs: bullets, numbered items, runs of similar lines, and headings. */
export function findParagraphLists(page: Page): PageList[] {
  const paragraphs = splitParagraphs(page)
  const createLists = (members: Paragraph[], structure: PageList['structure']): PageList[] => {
    const { marker, from } = members[0]!
    // A single numbered item may be the start or the end of a list on two pages.
    if (members.length < 2 && !marker) return []
    const list = {
      ...describePosition(page, from),
      ...(marker && isOrdinal(marker) && { isContinuation: !FIRST_ORDINAL.test(marker) }),
    }
    const texts = members.map((member) => getItemSpan(page, member))
    const titles = texts.map((span) => findTitle(page, span))
    const seriesKey = marker && getMarkerStyle(marker)
    const hasTitles = titles.filter(({ to }, index) => to < texts[index]!.to).length >= members.length / 2
    const lists: PageList[] = [{ ...list, structure, seriesKey, items: texts.map((span) => [span]) }]
    if (hasTitles) lists.push({ ...list, structure: 'titles', seriesKey, items: titles.map((span) => [span]) })
    return lists
  }
  const headings = Map.groupBy(
    paragraphs.filter(({ isHeading, marker }) => isHeading && !marker),
    ({ from }) => getStyleKey(page.words[from]!),
  )
  return [
    ...groupByMarker(page, paragraphs).flatMap((members) => createLists(members, 'markers')),
    ...groupSimilarLines(page, paragraphs).flatMap((members) => createLists(members, 'lines')),
    ...[...headings.values()].flatMap((members) => createLists(members, 'headings')),
  ]
}

/** The sentence that ends at word `index`, as the label of what starts there, and the nearest heading before that. */
export function describePosition(page: Page, index: number): Pick<PageList, 'label' | 'context'> {
  const earlier = splitParagraphs(page).filter(({ from }) => from < index)
  const start = Math.max(earlier.at(-1)?.from ?? 0, index - MAX_LABEL_WORDS)
  let from = Math.max(0, index - 1)
  while (from > start && !endsSentence(page.words, from - 1)) from--
  const heading = earlier.findLast(({ isHeading, to }) => isHeading && to <= from)
  return {
    label: getSpanText(page.words, { from, to: index }),
    context: heading ? getSpanText(page.words, heading) : '',
  }
}

/** Numbered items continue past any text until the numbering restarts. Bullets continue only past indented text. */
function groupByMarker({ words }: Page, paragraphs: readonly Paragraph[]): Paragraph[][] {
  const groups: Paragraph[][] = []
  let open: Paragraph[][] = []
  const getIndent = (paragraph: Paragraph, group: Paragraph[]): number =>
    words[paragraph.from]!.box.left - words[group.at(-1)!.from]!.box.left
  for (const paragraph of paragraphs) {
    const { marker, from } = paragraph
    const startsColumn = from > 0 && words[from]!.box.top < words[from - 1]!.box.top - words[from]!.box.height
    const group = open.findLast((members) => {
      const previous = members.at(-1)!.marker!
      if (!marker) return false
      const followsLetter =
        marker.replace(/[a-z]/i, (letter) => String.fromCharCode(letter.charCodeAt(0) - 1)) === previous
      if (!isOrdinal(marker))
        return marker === previous && (startsColumn || Math.abs(getIndent(paragraph, members)) < INDENT_TOLERANCE)
      const isRoman = /^\W?[vx]\W$/i.test(marker) && /i[vx]?\W$/i.test(previous)
      return (
        followsLetter ||
        (!FIRST_ORDINAL.test(marker) && (isRoman || getMarkerStyle(marker) === getMarkerStyle(previous)))
      )
    })
    open = open.filter(
      (members) =>
        members === group || isOrdinal(members[0]!.marker!) || getIndent(paragraph, members) > INDENT_TOLERANCE,
    )
    if (group) group.push(paragraph)
    else if (marker) open.push(groups[groups.push([paragraph]) - 1]!)
  }
  return groups
}

/** Such as `(a)` for `(c)`, and `2.1` for `2.4`. The first Roman numeral counts as one, not as a letter. */
function getMarkerStyle(marker: string): string {
  return marker
    .replace(/\d+(?=\W?$)/, '1')
    .replace(/\b([ivx]{2,}|i|[a-z])\b/, (match) => (match.length > 1 || match === 'i' ? 'i' : 'a'))
    .replace(/\b([IVX]{2,}|I|[A-Z])\b/, (match) => (match.length > 1 || match === 'I' ? 'I' : 'A'))
}

/** Runs of short paragraphs without a marker that have the same style and indentation. */
function groupSimilarLines({ words }: Page, paragraphs: readonly Paragraph[]): Paragraph[][] {
  const isItem = ({ from, to, marker }: Paragraph): boolean =>
    !marker && to - from <= MAX_LINE_ITEM_WORDS && !words[to - 1]!.text.endsWith(':')
  const isUpperCase = (span: Span): boolean => !/\p{Ll}/u.test(getSpanText(words, span))
  return groupAdjacent(paragraphs, (run, paragraph) => {
    const previous = run.at(-1)!
    const [a, b] = [words[previous.from]!, words[paragraph.from]!]
    const isAligned = Math.abs(a.box.left - b.box.left) < INDENT_TOLERANCE
    // Where the heading has the items' type, only its capitals set it apart.
    const isSimilar =
      previous.isRow === paragraph.isRow &&
      (!(previous.isHeading || paragraph.isHeading) || isUpperCase(previous) === isUpperCase(paragraph))
    return isItem(previous) && isItem(paragraph) && isAligned && isSimilar && getStyleKey(a) === getStyleKey(b)
  })
}

/** The paragraph without its marker. A table row's item is its first cell. */
function getItemSpan({ words, cells }: Page, paragraph: Paragraph): Span {
  const from =
    paragraph.from + Number(paragraph.marker === words[paragraph.from]!.text && paragraph.to > paragraph.from + 1)
  return { from, to: paragraph.isRow ? cells.find(({ to }) => to > from)!.to : paragraph.to }
}

/** The words that an item opens with, up to the end of the bold type, a colon, a dash or the end of a sentence. */
function findTitle({ words }: Page, { from, to }: Span): Span {
  for (let end = from + 1; end < Math.min(to, from + MAX_TITLE_WORDS + 1); end++) {
    const [last, next] = [words[end - 1]!, words[end]!]
    const endsBold = words[from]!.bold && !next.bold
    if (endsBold || last.text.endsWith(':') || /^[-–—]$/.test(next.text) || endsSentence(words, end - 1))
      return { from, to: end }
  }
  return { from, to }
}
