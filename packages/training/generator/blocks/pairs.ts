import { chunk } from 'es-toolkit'
import { assignPage, type Draft, type Fact, styleLabel } from '../draft.ts'
import { addShape, type Cell, measureRun, type Run, type Sheet, skipLines, writeRow } from '../sheet.ts'

/** The label is on the value's left in these, and above or below it in the rest. */
export const HORIZONTAL_STYLES = [
  'inline',
  'inline',
  'aligned',
  'aligned',
  'flush',
  'spread',
  'leaders',
  'underlined',
] as const
const STYLES = [...HORIZONTAL_STYLES, 'above', 'boxes', 'boxes', 'strip', 'below'] as const
type Style = (typeof STYLES)[number]

type Pair = { label: Run; value: Run }
type Slot = { x: number; width: number; labelWidth: number }

/** The minimum width of a column. A value at the far right of one would seem to belong to the next. */
const COLUMN_WIDTHS: Partial<Record<Style, number>> = { inline: 160, spread: Infinity }
const GUTTER = 18

/** Lays out labels with their values, in a style and a number of columns that suit the width unless they are given. */
export function writePairs(draft: Draft, facts: Fact[], options: { style?: Style; columns?: number } = {}): void {
  if (!facts.length) return
  const { sheet, random } = draft
  const style = options.style ?? random.pick(STYLES)
  const stacked = !HORIZONTAL_STYLES.some((name) => name === style)
  const max = Math.max(1, Math.floor(sheet.width / (stacked ? 105 : (COLUMN_WIDTHS[style] ?? 225))))
  const columns = options.columns ?? Math.min(facts.length, random.integer(stacked ? Math.min(2, max) : 1, max))
  const isTypewritten = draft.noun === 'form' && random.bernoulli(0.5)
  const pairs = facts.map((fact) => ({ fact, ...toPair(draft, fact, style, stacked, isTypewritten) }))
  const width = sheet.width / columns
  const labelWidth = Math.max(...pairs.map(({ label }) => measureRun(sheet, label))) + random.integer(6, 24)
  const padding = stacked || style === 'underlined' ? random.integer(3, 5) : random.integer(0, 3)
  for (const row of chunk(pairs, columns)) {
    const slots = row.map((_, index) => ({ x: sheet.left + index * width, width, labelWidth }))
    const cells = row.map((pair, index) =>
      stacked ? layOutStacked(pair, slots[index]!, style) : layOutInline(sheet, pair, slots[index]!, style, columns),
    )
    const top = writeRow(sheet, cells.flat(), padding)
    for (const [index, slot] of slots.entries())
      drawDecorations(sheet, style, slot, cells[index]!.at(-1)!, top, padding)
    assignPage(
      draft,
      row.map(({ fact }) => fact),
    )
  }
  skipLines(sheet, 1)
}

function toPair(
  draft: Draft,
  { label, value, field }: Fact,
  style: Style,
  stacked: boolean,
  isTypewritten: boolean,
): Pair {
  const { labelStyle, random } = draft
  const colon = style === 'inline' || (labelStyle.colon && (!stacked || style === 'above')) ? ':' : ''
  const options = field.value.split(' / ')
  const hasCheckBoxes =
    draft.noun === 'form' && options.length > 2 && !/[#^~]/.test(field.value) && random.bernoulli(0.4)
  const checkBoxes = options.map((option) => `[${option === value?.text ? 'X' : ' '}] ${option}`).join(' ')
  // Typewritten values are often off the baseline.
  const baselineOffset = isTypewritten && !stacked && random.bernoulli(0.3) ? random.next() * 1.2 - 0.5 : 0
  return {
    label: { text: styleLabel(draft, label) + colon, bold: labelStyle.bold, scale: stacked ? 0.85 : 1 },
    value: { text: hasCheckBoxes ? checkBoxes : (value?.text ?? ''), isTypewritten, baselineOffset },
  }
}

function layOutStacked({ label, value }: Pair, { x, width }: Slot, style: Style): Cell[] {
  const shown = style === 'below' && !value.text ? { text: '________' } : value
  const runs = style === 'below' ? [shown, label] : [label, shown]
  return [{ x: x + 4, width: width - GUTTER, align: style === 'strip' ? 'center' : 'left', runs }]
}

function layOutInline(sheet: Sheet, { label, value }: Pair, slot: Slot, style: Style, columns: number): Cell[] {
  const width = slot.width - (columns > 1 ? GUTTER : 0)
  const preferredWidth = ['inline', 'underlined'].includes(style) ? measureRun(sheet, label) + 6 : slot.labelWidth
  const split = Math.min(preferredWidth + (style === 'leaders' ? 40 : 0), width * 0.56)
  const dots = Math.floor((split - 12 - measureRun(sheet, label)) / measureRun(sheet, { ...label, text: '.' }))
  const text = style === 'leaders' && dots > 2 ? `${label.text} ${'.'.repeat(dots)}` : label.text
  return [
    { x: slot.x, width: split - 5, align: style === 'flush' ? 'right' : 'left', runs: [{ ...label, text }] },
    { x: slot.x + split, width: width - split, align: style === 'spread' ? 'right' : 'left', runs: [value] },
  ]
}

function drawDecorations(
  sheet: Sheet,
  style: Style,
  { x, width }: Slot,
  value: Cell,
  top: number,
  padding: number,
): void {
  if (style === 'underlined') addShape(sheet, { x: value.x, y: sheet.y - padding, width: value.width, height: 0 })
  if (style === 'strip') addShape(sheet, { x, y: top, width, height: padding + sheet.size * 1.1, shaded: true })
  if (style === 'strip' || style === 'boxes') addShape(sheet, { x, y: top, width, height: sheet.y - top })
}
