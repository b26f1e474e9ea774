import { countBy } from 'es-toolkit'
import { formatCsvHeader, formatCsvRows, formatPointer, type ObjectProperty } from '../../api/client/records.ts'
import { type Cell, type Corrections, flattenCell } from './cells.ts'

/** `status` says why the document has no values, if it has none. */
export type ExportedRow = { name: string; cells: Cell[]; status: string }
export type CorrectedDocument = { id: string; name: string; corrections: Corrections }

/** The format of `pinpage extract --csv`, with the corrections applied. An unread cell is listed in `needs_review`. */
export function formatGridCsv(root: ObjectProperty, rows: readonly ExportedRow[]): string {
  const lines = rows.flatMap(({ name, cells, status }) => {
    if (cells.every(({ state }) => state === 'pending' || state === 'failed')) {
      const [error] = cells.flatMap(({ outcome }) => (outcome && 'error' in outcome ? [outcome.error] : []))
      return formatCsvRows(root, name, { error: error ?? { message: status } })
    }
    const data = Object.create(null)
    const needsReview: string[] = []
    for (const { property, path, value, rows: items = [], state } of cells.flatMap(flattenCell)) {
      setPathValue(data, path, property.type === 'table' ? items.map(() => null) : value)
      if (state !== 'confident' && state !== 'reviewed') needsReview.push(formatPointer(path))
    }
    return formatCsvRows(root, name, { data, needsReview })
  })
  return `${[formatCsvHeader(root), ...lines].join('\n')}\n`
}

/** JSON Lines for `pinpage train`, which resolves `files` against the directory of the labels. */
export function formatLabels(documents: readonly CorrectedDocument[]): string {
  const nameCounts = countBy(documents, ({ name }) => `/${getBaseName(name)}`)
  const lines = documents.flatMap(({ id, name, corrections }) => {
    const baseName = getBaseName(name)
    // Documents with one name would otherwise be trained on each other's labels.
    const path = nameCounts[`/${baseName}`]! > 1 ? `${id.slice(0, 8)}/${baseName}` : baseName
    return Object.values(corrections).flatMap(({ label }) => (label ? [{ files: [path], sha256: id, ...label }] : []))
  })
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('')
}

function getBaseName(name: string): string {
  return name.split(/[/\\]/).at(-1)!
}

/** The objects have no prototype, since a property may be named `constructor`. */
function setPathValue(target: Record<string, unknown>, [name, ...rest]: Cell['path'], value: unknown): void {
  if (rest.length === 0) target[name!] = value
  else {
    target[name!] ??= Object.create(null)
    setPathValue(target[name!] as Record<string, unknown>, rest, value)
  }
}
