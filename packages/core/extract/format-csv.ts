import { formatCsvRow } from '../text/csv.ts'
import type { Extraction, Scalar } from './extraction.ts'
import { formatPointer, getPathValue, listLeaves, type ObjectProperty, type TableProperty } from './schema.ts'

type Outcome = Pick<Extraction, 'data' | 'needsReview'> | { error: { message: string } }

/** The byte-order mark makes Excel read the file as UTF-8. */
export function formatCsvHeader(root: ObjectProperty): string {
  const names = listLeaves(root).flatMap((leaf) => (leaf.type === 'table' ? leaf.columns : [leaf]))
  return `\ufeff${formatCsvRow(['file', ...names.map(({ path }) => path.join('.')), 'needs_review', 'error'])}`
}

/** A row for each item of each array of objects, with the file's fields repeated; or one row, if there is no item. */
export function formatCsvRows(root: ObjectProperty, file: string, outcome: Outcome): string[] {
  const leaves = listLeaves(root)
  const { data, needsReview } = 'error' in outcome ? { data: {}, needsReview: [] } : outcome
  const flagged = new Set(needsReview)
  const items = leaves.flatMap((leaf) =>
    leaf.type === 'table'
      ? ((getPathValue(data, leaf.path) ?? []) as unknown[]).map((_, index) => ({ table: leaf, index }))
      : [],
  )

  function formatRow(item?: { table: TableProperty; index: number }): string {
    const reviewNames: string[] = []
    const readCell = (name: readonly string[], path: readonly (string | number)[]): string | number => {
      const value = getPathValue(data, path) as Scalar | Scalar[] | undefined
      const itemPaths = Array.isArray(value) ? value.map((_, index) => [...path, index]) : []
      if ([path, ...itemPaths].some((part) => flagged.has(formatPointer(part)))) reviewNames.push(name.join('.'))
      return formatCell(value)
    }
    const cells = leaves.flatMap((leaf) => {
      if (leaf.type !== 'table') return [readCell(leaf.path, leaf.path)]
      if (flagged.has(formatPointer(leaf.path))) reviewNames.push(leaf.path.join('.'))
      return leaf.columns.map(({ path }) =>
        item?.table === leaf ? readCell(path, [...leaf.path, item.index, path.at(-1)!]) : '',
      )
    })
    return formatCsvRow([file, ...cells, reviewNames.join(', '), 'error' in outcome ? outcome.error.message : ''])
  }

  return items.length > 0 ? items.map(formatRow) : [formatRow()]
}

function formatCell(value: Scalar | Scalar[] | undefined): string | number {
  return typeof value === 'number' ? value : [value ?? ''].flat().join('; ')
}
