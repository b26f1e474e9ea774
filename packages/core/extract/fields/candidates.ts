import { maxBy, median, memoize, uniqBy } from 'es-toolkit'
import type { Features } from '../../ask/features.ts'
import { type Box, getSpanBox, getSpanText, getSpanWords, type NumberedPage, type Span } from '../../page.ts'
import { quoteSpan, trimAnswer } from '../../text/answer-text.ts'
import { findNames } from '../../values/entities.ts'
import { parseNumber } from '../../values/parse-number.ts'
import { classifyValue, findGroupedCodes, findValues, isNumericKind, type ValueKind } from '../value-kinds.ts'

/** `inline` precedes the value in its cell, `right` follows it, and `heading` is that of its block or of its rows. */
export const LABEL_SIDES = ['left', 'inline', 'above', 'heading', 'right'] as const
export type Labels = Record<(typeof LABEL_SIDES)[number], string[]>

/** A run of a page's words that may be the value of any field. */
export type FieldCandidate = {
  page: NumberedPage
  span: Span
  below: Span[]
  text: string
  kind: ValueKind
  labels: Labels
  /** Its line, and the cell above. In prose, that is most of its sentence. */
  nearbyText: string
  /** Those that don't depend on the property. */
  features: Features
}

type Cell = Span & { box: Box; text: string; above?: Cell; below?: Cell }
type Part = Pick<FieldCandidate, 'span' | 'features'> & {
  below?: Span[]
  text?: string
  inline?: string
  right?: string
}

const MAX_CELLS = 600
const MAX_VALUE_WORDS = 20
const MAX_LABEL_WORDS = 8
const MAX_INLINE_LABEL_WORDS = 4
const MAX_BLOCK_LINES = 4
// In line heights.
const MAX_LINE_GAP = 1.5
const SEPARATOR = /^[-–—|·•●/]$/

/** The candidates of a page. They are computed once, for all fields. */
export function listFieldCandidates(page: NumberedPage): FieldCandidate[] {
  const cells = linkCells(page)
  if (cells.length === 0) return []
  const medianSize = median(page.words.map(({ size }) => size))
  const fieldsByCell = Map.groupBy(page.fields, ({ value }) => value.to)
  const labelUses = Map.groupBy(
    page.fields.flatMap(({ left, above }) => [left, above.at(-1)].filter((span) => span !== undefined)),
    ({ from }) => from,
  )
  const leftLabels = new Set(page.fields.map(({ left }) => left?.from))
  const classify = memoize(classifyValue)
  const isFigure = (cell: Cell | undefined): boolean => cell !== undefined && isNumericKind(classify(cell.text))
  const getLabel = (...spans: (Span | undefined)[]): string[] => {
    const words = spans.flatMap((span) => (span ? getSpanWords(page, span) : [])).slice(-MAX_LABEL_WORDS)
    return toLabels(words.join(' '))
  }

  return cells.flatMap((cell, index) => {
    if (cell.text.endsWith(':') && cell.to - cell.from <= MAX_INLINE_LABEL_WORDS) return []
    const fields = (fieldsByCell.get(cell.to) ?? []).filter(({ value }) => value.from === cell.from)
    const lineIndex = page.lines.findIndex(({ to }) => to > cell.from)
    const line = page.lines[lineIndex]!
    const previous = cell.from > line.from ? cells[index - (cells[index - 1]?.text === ':' ? 2 : 1)] : undefined
    const next = cell.to < line.to && cells[index + 1]?.text.endsWith(':') === false ? cells[index + 1] : undefined
    const labels = {
      left: [...fields.flatMap(({ left, rowLabel = [left] }) => getLabel(...rowLabel)), ...getLabel(previous)],
      above: [...fields.flatMap(({ above }) => getLabel(...above)), ...getLabel(cell.above)],
      heading: [
        ...fields.flatMap(({ section }) => getLabel(section)),
        ...getLabel(cell.above?.above),
        ...getLabel(cell.above?.above?.above),
        ...(previous ? getLabel(previous.above) : []),
      ],
    }
    const word = page.words[cell.from]!
    const uses = fields.map(({ above }) => labelUses.get(above.at(-1)?.from ?? -1)?.length ?? 0)
    const cellFeatures = {
      top: cell.box.top,
      left: cell.box.left,
      order: 1 / Math.sqrt(1 + index),
      lineOrder: 1 / Math.sqrt(1 + lineIndex),
      progress: index / cells.length,
      size: Math.max(-1, Math.min(1, Math.log(word.size / medianSize) || 0)),
      bold: Number(word.bold ?? false),
      doubt: 1 - Math.min(...page.words.slice(cell.from, cell.to).map(({ confidence = 1 }) => confidence)),
      isLeftLabel: Number(leftLabels.has(cell.from)),
      followsColon: Number(cell.from > line.from && page.words[cell.from - 1]!.text.endsWith(':')),
      isBelowColon: Number(cell.above?.text.endsWith(':') ?? false),
      endsLine: Number(cell.to === line.to),
      startsLine: Number(cell.from === line.from),
      precedesFigure: Number(isFigure(next)),
      followsFigure: Number(isFigure(previous)),
      isAboveFigure: Number(isFigure(cell.below)),
      isBelowFigure: Number(isFigure(cell.above)),
      isAboveAddress: Number(cell.below !== undefined && classify(cell.below.text) === 'address'),
      columnLength: Math.log1p(Math.max(0, ...uses)) / 2,
      cellLength: Math.log(cell.to - cell.from) / 2,
      startsBlock: Number(!cell.above),
      precedesAddress: Number(
        [cell.below, cell.below?.below].some((other) => other && classify(other.text) === 'address'),
      ),
    }
    const nearbyText = `${cell.above?.text ?? ''} ${getSpanText(page.words, line)}`
    return listParts(page, cell).flatMap(({ span, below = [], inline = '', right, features, ...part }) => {
      const text = part.text ?? trimAnswer([span, ...below].map((lineSpan) => quoteSpan(page, lineSpan)).join(' '))
      if (!/[\p{L}\d\p{Sc}]/u.test(text)) return []
      const kind = classify(text)
      const length = Math.log(text.split(' ').length) / 2
      const precedesColon = Number(page.words[span.to - 1]!.text.endsWith(':'))
      const allLabels = { ...labels, inline: toLabels(inline), right: right ? toLabels(right) : getLabel(next) }
      return [
        {
          page,
          span,
          below,
          text,
          kind,
          labels: allLabels,
          nearbyText,
          features: { ...cellFeatures, ...features, length, precedesColon },
        },
      ]
    })
  })
}

/** `text` as a list of one label, or an empty list if it has no letter. */
function toLabels(text: string): string[] {
  return /[\p{L}#]/u.test(text) ? [text.replace(/[ :]+$/, '')] : []
}

/** The page's cells, each linked to the cells of the adjacent lines that are aligned with it. */
function linkCells(page: NumberedPage): Cell[] {
  const cells: Cell[] = page.cells
    // The middle of a denser page is the rows of a table, and its totals follow them.
    .toSpliced(MAX_CELLS / 2, Math.max(0, page.cells.length - MAX_CELLS))
    .map((span) => ({ ...span, box: getSpanBox(page, span), text: getSpanText(page.words, span) }))
  for (const cell of cells) {
    const { left, top, width, height } = cell.box
    const near = cells.filter(({ box }) => {
      const gap = (top - box.top - box.height) / height
      return gap > -0.5 && gap < MAX_LINE_GAP && box.left < left + width && left < box.left + box.width
    })
    cell.above = maxBy(near, ({ box }) => box.top - Math.abs(box.left - left) / 100)
    if (cell.above) cell.above.below ??= cell
  }
  return cells
}

/** The whole cell, the blocks of lines that it starts, and the values, names, segments and currencies within it. */
function listParts(page: NumberedPage, cell: Cell): Part[] {
  const words = getSpanWords(page, cell)
  const values = findValues(words)
  const isDate = ({ from, to }: Span): boolean => classifyValue(trimAnswer(words.slice(from, to).join(' '))) === 'date'
  const pairs = values.flatMap((value, index) => {
    const next = values[index + 1]
    return next && next.from - value.to === 1 ? [{ from: value.from, to: next.to, ends: [value, next] }] : []
  })
  const ranges = pairs.filter(({ ends }) => ends.every(isDate))
  const createPart = ({ from, to }: Span, features: Features): Part => {
    // The label of a range precedes its start.
    const labelEnd = ranges.find((range) => range.to === to)?.from ?? from
    const labelStart = Math.max(
      values.findLast((value) => value.to < labelEnd)?.to ?? 0,
      labelEnd - MAX_INLINE_LABEL_WORDS,
    )
    const rangeSide =
      Number(ranges.some((range) => range.from === from)) - Number(ranges.some((range) => range.to === to))
    return {
      span: { from: cell.from + from, to: cell.from + to },
      inline: words.slice(labelStart, labelEnd).join(' '),
      right: words.slice(to, to + MAX_INLINE_LABEL_WORDS).join(' '),
      features: { ...features, rangeSide, startsCell: Number(from === 0), endsCell: Number(to === words.length) },
    }
  }
  const separators = [...words.keys()].filter((index) => SEPARATOR.test(words[index]!))
  const segments = [-1, ...separators].map((before, index) => ({
    from: before + 1,
    to: separators[index] ?? words.length,
  }))
  const parts = uniqBy(
    [
      createPart({ from: 0, to: words.length }, { isWhole: 1 }),
      ...[...values, ...findGroupedCodes(words)].map((span) => createPart(span, { isValue: 1 })),
      ...pairs.map((span) => createPart(span, { isRange: 1 })),
      ...segments.map((span) => createPart(span, { isSegment: 1 })),
      ...findNames(words).map((span) => createPart(span, { isName: 1 })),
    ].filter(({ span }) => span.to > span.from && span.to - span.from <= MAX_VALUE_WORDS),
    ({ span }) => `${span.from} ${span.to}`,
  )
  const currencies = words.flatMap((word, index) => {
    // A heading may end in its unit, as "Price(€)" does.
    const text = parseNumber(/\d/.test(word) ? word : `1 ${trimAnswer(word.split('(').at(-1)!)}`)?.currency
    return text && text !== cell.text ? [{ ...createPart({ from: index, to: index + 1 }, {}), text }] : []
  })
  return [...parts, ...currencies, ...listBlocks(page, cell)]
}

function listBlocks({ words }: NumberedPage, cell: Cell): Part[] {
  const lines = [cell]
  const isTextLine = ({ text, from, to }: Cell): boolean =>
    /\p{L}{2}/u.test(text) && !/:$|@|www\./.test(text) && to - from <= MAX_LABEL_WORDS
  if (!isTextLine(cell)) return []
  for (let next = cell.below; next && isTextLine(next) && lines.length < MAX_BLOCK_LINES; next = next.below) {
    // A line that has its own label is another field's value.
    if (words[next.from - 1]?.text.endsWith(':')) break
    lines.push(next)
  }
  return lines.slice(1).map((_, index) => ({
    span: { from: cell.from, to: cell.to },
    below: lines.slice(1, index + 2).map(({ from, to }) => ({ from, to })),
    features: {
      extraLines: (index + 1) / 2,
      endsBlock: Number(index === lines.length - 2),
      startsWithNumber: Number(/\d/.test(cell.text)),
      endsWithNumber: Number(/\d/.test(lines[index + 1]!.text)),
    },
  }))
}
