import { clamp } from 'es-toolkit/math'
import { Parser } from 'htmlparser2'
import { FIGURE_END_PATTERN, FOOTNOTE_MARK_TEXT, toSuperscript } from '../../core/text/footnote-marks.ts'
import { CHECKED, UNCHECKED } from '../positioned-word.ts'
import { parsePlainRows } from './plain-rows.ts'
import { layOutTable, type TableCell } from './table-rows.ts'
import { BODY_SIZE, type Row, TEXT_WIDTH, type TextSegment } from './typeset.ts'

const HEADING_SIZES = new Map(Object.entries({ h1: 18, h2: 14, h3: 12 }))
const BLOCK = /^(p|h[1-6]|li|div|blockquote|dt|dd|pre|table|tr|ul|ol|hr)$/
const BOLD = /^(b|strong|th|h[1-6])$/
const HIDDEN = /^(script|style|s|del|strike)$/
const FIGURE_END = new RegExp(`${FIGURE_END_PATTERN}$`)
const INDENT = 18
const MAX_COLUMN_SPAN = 64

/** Formats raised `text` that follows a figure. Mammoth writes a footnote's reference as "[1]". */
function formatMark(text: string): string {
  const mark = text.replace(/^\[(\d+)\]$/, '$1')
  return mark !== text || FOOTNOTE_MARK_TEXT.test(mark) ? toSuperscript(mark) : text
}

/** Reads the plain HTML that Markdown and DOCX are converted to. `<hr class="page">` starts a page. */
export function parseHtmlRows(html: string): Row[] {
  const rows: Row[] = []
  /** The next number of each open list; NaN for bullets, and undefined for no marker. */
  const lists: (number | undefined)[] = []
  const depth = { bold: 0, hidden: 0, table: 0, pre: 0, sup: 0 }
  let segments: TextSegment[] = []
  let marker = ''
  let size = BODY_SIZE
  let startsPage = false
  let table: TableCell[][] = []
  /** For each column, the first row that no cell from above covers. */
  let freeFrom: number[] = []

  function addRows(newRows: Iterable<Row>): void {
    for (const row of newRows) {
      rows.push({ ...row, startsPage })
      startsPage = false
    }
  }

  function appendText(text: string): void {
    segments.push({ text: marker + text, bold: depth.bold > 0 })
    marker = ''
  }

  function endBlock(): void {
    const text = segments.map((segment) => segment.text)
    if (depth.table > 0) {
      if (text.length > 0 && text.at(-1) !== '\n') segments.push({ text: '\n', bold: false })
      return
    }
    const left = INDENT * Math.min(lists.length, 8)
    if (depth.pre > 0) addRows(parsePlainRows(text.join('')))
    else if (text.length > 0)
      addRows([{ cells: [{ left, width: TEXT_WIDTH - left, segments }], size, spaceBefore: 0.8 * size }])
    segments = []
  }

  function startCell({ colspan, rowspan }: Record<string, string>): void {
    // HTML implies a row around a cell that has none.
    if (table.length === 0) table.push([])
    const row = table.at(-1)!
    const last = row.at(-1)
    let column = last ? last.column + last.columns : 0
    while (freeFrom[column]! > table.length) column++
    const columns = clamp(Math.floor(Number(colspan)) || 1, 1, MAX_COLUMN_SPAN)
    const rowCount = Number(rowspan) || 1
    for (let index = column; index < column + columns; index++) freeFrom[index] = table.length + rowCount
    segments = []
    row.push({ segments, column, columns, rows: rowCount })
  }

  function updateDepth(name: string, step: 1 | -1): void {
    if (BLOCK.test(name)) endBlock()
    if (BOLD.test(name)) depth.bold += step
    if (HIDDEN.test(name)) depth.hidden += step
    if (name === 'table' || name === 'pre' || name === 'sup') depth[name] += step
    if (HEADING_SIZES.has(name)) size = step > 0 ? HEADING_SIZES.get(name)! : BODY_SIZE
  }

  new Parser({
    onopentag(name, attributes) {
      updateDepth(name, 1)
      if (name === 'br') appendText('\n')
      if (name === 'hr' && attributes.class === 'page') startsPage = true
      if (name === 'input' && attributes.type === 'checkbox')
        appendText(` ${'checked' in attributes ? CHECKED : UNCHECKED} `)
      if (name === 'ul') lists.push(Number.NaN)
      if (name === 'ol') lists.push(attributes.type === 'none' ? undefined : Number(attributes.start ?? 1))
      if (name === 'li' && lists.length > 0)
        marker = lists.at(-1) === undefined ? '' : Number.isNaN(lists.at(-1)) ? '• ' : `${lists[lists.length - 1]!++}. `
      if (name === 'tr' && depth.table === 1) table.push([])
      // A table inside a cell becomes lines of that cell.
      if (name === 'td' || name === 'th') depth.table === 1 ? startCell(attributes) : appendText(' ')
    },
    onclosetag(name) {
      updateDepth(name, -1)
      if (name === 'ul' || name === 'ol') lists.pop()
      if (name !== 'table' || depth.table > 0) return
      addRows(layOutTable(table))
      ;[table, freeFrom, segments] = [[], [], []]
    },
    ontext(text) {
      if (depth.hidden > 0) return
      if (depth.pre > 0) appendText(text)
      else if (depth.sup > 0 && FIGURE_END.test(segments.at(-1)?.text ?? '')) appendText(formatMark(text))
      else if (text.trim() !== '' || (segments.length > 0 && segments.at(-1)!.text !== '\n'))
        appendText(text.replaceAll('\n', ' '))
    },
  }).end(html)
  endBlock()
  return rows
}
