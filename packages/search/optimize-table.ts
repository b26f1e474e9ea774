import { Index, type Table } from './lancedb.ts'
import { COLUMNS, toArrowTable } from './table-schema.ts'

// A query scans the rows that no index covers yet, and opens each fragment that has any.
const MAX_UNINDEXED_ROWS = 500
const MAX_EXTRA_FRAGMENTS = 16
// Updating an index takes time in proportion to its size, so a large table waits for a larger backlog.
const MAX_UNINDEXED_FRACTION = 0.01
// Compaction rewrites every fragment that is smaller. With LanceDB's default of a million, that is the whole table.
const ROWS_PER_FRAGMENT = 20_000
// Below this, a scan of all vectors takes a few tens of milliseconds.
const MIN_ROWS_FOR_VECTOR_INDEX = 10_000
// The partitions are trained again once they have grown to this multiple of their initial size.
const MAX_PARTITION_GROWTH = 4
// Running queries and appends still read the version that they started on.
const VERSION_RETENTION_MS = 300_000

const VECTOR_INDEX_NAME = /^vector_(\d+)$/

/** Terms arrive normalised and stemmed, so the engine only splits them. */
const FULL_TEXT_OPTIONS = {
  baseTokenizer: 'whitespace',
  lowercase: false,
  stem: false,
  removeStopWords: false,
  asciiFolding: false,
  withPosition: false,
} as const

/** Creates or replaces the indexes of the text columns. */
export async function createTextIndexes(table: Table): Promise<void> {
  await table.createIndex(COLUMNS.document, { config: Index.btree() })
  await table.createIndex(COLUMNS.documentTerms, { config: Index.fts(FULL_TEXT_OPTIONS) })
  await table.createIndex(COLUMNS.passageTerms, { config: Index.fts(FULL_TEXT_OPTIONS) })
}

export async function hasTextIndexes(table: Table): Promise<boolean> {
  return (await table.listIndices()).some(({ columns }) => columns.includes(COLUMNS.passageTerms))
}

export async function optimizeTable(table: Table): Promise<void> {
  const [indexes, { numRows, fragmentStats }] = await Promise.all([table.listIndices(), table.stats()])
  const maxUnindexedRows = Math.max(MAX_UNINDEXED_ROWS, MAX_UNINDEXED_FRACTION * numRows)
  const hasBacklog = indexes.some(({ numUnindexedRows = 0 }) => numUnindexedRows > maxUnindexedRows)
  if (!hasBacklog && fragmentStats.numFragments <= (2 * numRows) / ROWS_PER_FRAGMENT + MAX_EXTRA_FRAGMENTS) return
  await table.optimize({
    compactionOptions: { targetRowsPerFragment: ROWS_PER_FRAGMENT },
    cleanupOlderThan: new Date(Date.now() - VERSION_RETENTION_MS),
  })
  await updateVectorIndex(table)
}

/**
 * Erases removed rows from the data files, the indexes and the old versions.
 * Compaction rewrites a fragment with few deletions only to merge it with another that the same indexes cover.
 * So this appends a placeholder as a last fragment, indexes all fragments anew, and merges them.
 */
export async function purgeTable(table: Table): Promise<void> {
  await table.delete(`${COLUMNS.document} = ''`)
  await table.add(toArrowTable([{ document: '', documentTerms: '', fingerprint: '' }]))
  await createTextIndexes(table)
  await updateVectorIndex(table, { replace: true })
  await table.optimize({ compactionOptions: { targetRowsPerFragment: 2 ** 31 - 1 } })
  // The cutoff must follow the versions that the previous call wrote.
  await table.optimize({ cleanupOlderThan: new Date(Date.now() + 1) })
}

/** The index's name records the row count at which it was trained. */
async function updateVectorIndex(table: Table, { replace = false } = {}): Promise<void> {
  const rowCount = await table.countRows()
  const names = (await table.listIndices()).map(({ name }) => name).filter((name) => VECTOR_INDEX_NAME.test(name))
  const trainedRowCount = Math.max(0, ...names.map((name) => Number(VECTOR_INDEX_NAME.exec(name)![1])))
  if (!replace && rowCount < trainedRowCount * MAX_PARTITION_GROWTH) return
  const name = rowCount >= MIN_ROWS_FOR_VECTOR_INDEX ? `vector_${rowCount}` : undefined
  if (name) await table.createIndex('vector', { name, config: Index.ivfRq({ distanceType: 'cosine', numBits: 1 }) })
  for (const retired of names) if (retired !== name) await table.dropIndex(retired)
}
