import { DomUtils, parseDocument } from 'htmlparser2'
import type { Chart, Element, Slide, Table } from 'pptxtojson/dist/index.js'

type Block = { left: number; top: number; html: string; isTitle: boolean }

/** In points. Shapes whose tops are closer than this are side by side. */
const MAX_ROW_OFFSET = 12
/** Shapes with less text than this are labels or values, which keep their row. */
const MAX_CELL_LENGTH = 80

/** The slide's title, its other shapes from the top down, and its speaker notes. */
export function convertSlideToHtml({ elements, note }: Slide): string {
  const blocks = elements.flatMap((element) => collectBlocks(element, 0, 0)).filter(({ html }) => getText(html))
  const titles = blocks.filter(({ isTitle }) => isTitle).map(({ html }) => `<h1>${html}</h1>`)
  const rows = groupRows(blocks.filter(({ isTitle }) => !isTitle)).map((row) => {
    const cells = row.map(({ html }) => html)
    const isTableRow = cells.every((html) => !html.includes('<table') && getText(html).length < MAX_CELL_LENGTH)
    return row.length > 1 && isTableRow ? createTable([cells]) : cells.join('')
  })
  const notes = getText(note) ? `<h3>Speaker notes</h3>${note}` : ''
  // Consecutive rows of shapes form one table, so that their columns align.
  const body = rows.join('').replaceAll('</tr></table><table class="shapes">', '</tr>')
  return (titles.join('') + body + notes).replaceAll('&nbsp;', ' ')
}

function collectBlocks(element: Element, groupLeft: number, groupTop: number): Block[] {
  const [left, top] = [groupLeft + element.left, groupTop + element.top]
  const createBlocks = (html: string, isTitle = false): Block[] => [{ left, top, html, isTitle }]
  switch (element.type) {
    case 'group':
      return element.elements.flatMap((child) => collectBlocks(child, left, top))
    case 'diagram':
      return element.elements.length > 0
        ? element.elements.flatMap((child) => collectBlocks(child, left, top))
        : createBlocks(element.textList.map((text) => `<p>${text}</p>`).join(''))
    case 'shape':
    case 'text':
      return /^Slide Number/.test(element.name) ? [] : createBlocks(element.content, /^Title\b/.test(element.name))
    case 'table':
      return createBlocks(convertTable(element))
    case 'chart':
      return createBlocks(convertChart(element))
    default:
      return []
  }
}

function convertTable({ data }: Table): string {
  const rows = data.map((row) =>
    row
      .filter(({ hMerge, vMerge }) => !hMerge && !vMerge)
      .map(({ text, colSpan = 1, rowSpan = 1 }) => `<td colspan="${colSpan}" rowspan="${rowSpan}">${text}</td>`),
  )
  return `<table>${rows.map((cells) => `<tr>${cells.join('')}</tr>`).join('')}</table><p></p>`
}

/** A column for each series and a row for each category. */
function convertChart(chart: Chart): string {
  if (chart.chartType === 'scatterChart' || chart.chartType === 'bubbleChart') return ''
  const series = chart.data as Exclude<Chart['data'], number[][]>
  const categories = Object.entries(series[0]?.xlabels ?? {})
  const columns = series.map(({ values }) => new Map(values.map(({ x, y }) => [String(x), y])))
  const rows = categories.map(([index, label]) => [label, ...columns.map((column) => String(column.get(index) ?? ''))])
  return `<p></p>${createTable([['', ...series.map(({ key }) => key)], ...rows])}<p></p>`
}

function createTable(rows: readonly string[][]): string {
  const html = rows.map((cells) => `<tr>${cells.map((cell) => `<td>${cell}</td>`).join('')}</tr>`)
  return `<table class="shapes">${html.join('')}</table>`
}

function groupRows(blocks: readonly Block[]): Block[][] {
  const rows: Block[][] = []
  for (const block of blocks.toSorted((a, b) => a.top - b.top)) {
    const row = rows.at(-1)
    if (row && block.top - row[0]!.top < MAX_ROW_OFFSET) row.push(block)
    else rows.push([block])
  }
  return rows.map((row) => row.sort((a, b) => a.left - b.left))
}

function getText(html: string): string {
  return DomUtils.textContent(parseDocument(html)).trim()
}
