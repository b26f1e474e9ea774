import { median, range, uniq } from 'es-toolkit'
import type { PageLayout, Word } from '../page.ts'
import type { ContinuedTable } from '../tables/load-page-tables.ts'
import { countColumns, type Table, toTextRows } from '../tables/table.ts'

type Grid = Pick<Table, 'cells' | 'headerRowCount'>
type MarkdownTable = Grid & Pick<ContinuedTable, 'cellSpans' | 'inheritsHeader'> & { start?: Grid }

/** The lines of words of one block, or the Markdown of a table. */
type Section = Word[][] | string

/** Relative to the page's median font size. */
const MIN_HEADING_SIZE = 1.25
const MAX_HEADING_WORDS = 15

/** The page in reading order, as GitHub Flavored Markdown. A table takes the position of its first word. */
export function formatPageMarkdown(page: PageLayout, tables: readonly MarkdownTable[]): string {
  const bodySize = median(page.words.map(({ size }) => size))
  return splitSections(page, tables)
    .map((section) => (typeof section === 'string' ? section : formatBlock(section, bodySize)))
    .join('\n\n')
}

function splitSections({ words, lines, blocks }: PageLayout, tables: readonly MarkdownTable[]): Section[] {
  const tableByWord = new Map(
    tables.flatMap((table) =>
      table.cellSpans.flat().flatMap(({ from, to }) => range(from, to).map((index) => [index, table] as const)),
    ),
  )
  const [blockStarts, lineStarts] = [blocks, lines].map((spans) => new Set(spans.map(({ from }) => from)))
  const pendingTables = new Set(tables)
  const sections: Section[] = []
  let block: Word[][] | undefined
  for (const [index, word] of words.entries()) {
    const table = tableByWord.get(index)
    if (table || blockStarts!.has(index)) block = undefined
    if (table) {
      if (pendingTables.delete(table)) sections.push(formatTable(table))
      continue
    }
    if (!block) {
      block = []
      sections.push(block)
    }
    if (block.length === 0 || lineStarts!.has(index)) block.push([])
    block.at(-1)!.push(word)
  }
  return sections
}

function formatBlock(lines: readonly Word[][], bodySize: number): string {
  return lines
    .map((words) => {
      const text = escapeInlineMarkup(words.map((word) => word.text).join(' '))
      const isHeading =
        words.length <= MAX_HEADING_WORDS && words.every(({ size }) => size >= MIN_HEADING_SIZE * bodySize)
      // A list marker is kept, since the line is a list item on the page too.
      return isHeading ? `## ${text.replace(/#+$/, '\\$&')}` : text.replace(/^(?:[#>]|[-=](?=[-=\s]*$))/, '\\$&')
    })
    .join('\n')
}

/** Markdown has one header row and no merged cells, so each column gets all of its headings. */
function formatTable(table: MarkdownTable): string {
  const { cells, headerRowCount } = table.inheritsHeader ? table.start! : table
  const headerCells = cells.filter(({ row }) => row < headerRowCount)
  const header = range(countColumns(table.cells)).map((index) => {
    const headings = headerCells.filter(({ column, columnSpan }) => column <= index && index < column + columnSpan)
    return uniq(headings.map(({ text }) => text)).join(' ')
  })
  return [header, header.map(() => '---'), ...toTextRows(table).slice(table.headerRowCount)]
    .map((row) => `| ${row.map(escapeInlineMarkup).join(' | ')} |`)
    .join('\n')
}

/** Only what a parser would treat as markup is escaped, so that `a_b` and `R&D` stay as printed. */
function escapeInlineMarkup(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/[\\`*[|~]|<(?!\s)|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&')
}
