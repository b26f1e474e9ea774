import type { Page } from '../page.ts'
import { groupAdjacent } from './body-rows.ts'
import { continuesTable, isAdjacent, repeatsHeader } from './join-pages.ts'
import { findPageTables, type PageTable } from './page-tables.ts'

/** `start` is the table's first part, if that is on an earlier page. `inheritsHeader` unless this part repeats it. */
export type ContinuedTable = PageTable & { start?: PageTable; inheritsHeader?: boolean }

/** Bounds the pages that are loaded in search of a table's first part. */
const MAX_EARLIER_PAGES = 40

// Pages are cached in memory, and their tables with them.
const tableCache = new WeakMap<Page, PageTable[]>()

/** The tables of one page of a document. One that continues from earlier pages refers to its first part. */
export async function loadPageTables(
  page: Page,
  pageNumber: number,
  loadPage: (pageNumber: number) => Promise<Page>,
): Promise<ContinuedTable[]> {
  const tables = getCachedTables(page, pageNumber)
  const [table, ...others] = tables
  if (!table) return []
  const earlierParts: PageTable[] = []
  for (let number = pageNumber - 1; number >= Math.max(1, pageNumber - MAX_EARLIER_PAGES); number--) {
    const next = earlierParts[0] ?? table
    const previousTables = next.startsPage ? getCachedTables(await loadPage(number), number) : []
    const previous = previousTables.at(-1)
    if (!previous || !isAdjacent(previous, next)) break
    earlierParts.unshift(previous)
    if (previousTables.length > 1 || (previous.headerRowCount > 0 && previous.hasBoldHeader)) break
  }
  const parts = groupAdjacent([...earlierParts, table], continuesTable).at(-1)!
  const start = parts.length > 1 ? parts[0] : undefined
  if (!start) return tables
  const inheritsHeader = start.headerRowCount > 0 && !repeatsHeader(start, table)
  return [{ ...table, start, inheritsHeader, ...(inheritsHeader && { headerRowCount: 0 }) }, ...others]
}

function getCachedTables(page: Page, pageNumber: number): PageTable[] {
  const tables = tableCache.get(page) ?? findPageTables(page, pageNumber)
  tableCache.set(page, tables)
  return tables
}
