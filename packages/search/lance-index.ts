import { isEqual, uniq } from 'es-toolkit'
import pRetry from 'p-retry'
import { getErrorMessage, PinpageError } from '../core/errors.ts'
import type { CollectionIndex, IndexQuery } from '../core/ports/collection-index.ts'
import { documentIdSchema, getTenantPrefix } from '../core/storage/keys.ts'
import { type Connection, connect, MatchQuery, Operator, Session, type Table } from './lancedb.ts'
import { createTextIndexes, hasTextIndexes, optimizeTable, purgeTable } from './optimize-table.ts'
import { COLUMNS, TABLE_SCHEMA, toArrowTable } from './table-schema.ts'

export type IndexLocation = {
  /** An absolute path, or s3://bucket/prefix. LanceDB reads some relative paths as the address of its hosted service. */
  uri: string
  /** Called for each operation, since credentials expire. */
  getStorageOptions?: () => Promise<Record<string, string>>
}

// LanceDB's defaults are 6 GB and 1 GB.
const INDEX_CACHE_BYTES = 512_000_000n
const METADATA_CACHE_BYTES = 64_000_000n
const VECTOR_PROBE_COUNT = 20
// The quantised distances select this multiple of the rows, and the stored vectors rank them.
const VECTOR_REFINE_FACTOR = 3

// LanceDB's errors have no codes. Any other error that persists means that the table's files are damaged.
const UNAVAILABLE_ERROR =
  /conflict|concurrent|contention|timed out|timeout|error sending request|error performing|credential|denied|lacked the necessary|resources exhausted|os error (?!2\b)/i
const TRUNCATED_OBJECT_ERROR = /InvalidRange|416 Range/i
const CONFLICT_ERROR = /conflict|concurrent|contention/i
const MAX_CONFLICT_RETRIES = 5

/** The collection index on LanceDB. Its commits are conditional writes, so writers need no lock. */
export function createLanceIndex({ uri, getStorageOptions }: IndexLocation): CollectionIndex {
  const session = new Session(INDEX_CACHE_BYTES, METADATA_CACHE_BYTES)
  let current: { storageOptions?: Record<string, string>; connection: Connection } | undefined

  async function getConnection(): Promise<Connection> {
    const storageOptions = await getStorageOptions?.()
    if (!current || !isEqual(current.storageOptions, storageOptions)) {
      current = { storageOptions, connection: await connect(uri, { session, storageOptions }) }
    }
    return current.connection
  }

  /** Opens the latest version for each attempt. One retry covers a version that another process has just cleaned up. */
  async function withTable<Result>(
    tenant: string,
    operation: (table: Table) => Promise<Result>,
    openTable = (connection: Connection): Promise<Table> => connection.openTable(tenant),
  ): Promise<Result> {
    getTenantPrefix(tenant)
    const runAttempt = async (): Promise<Result> => {
      const table = await openTable(await getConnection())
      return operation(table).finally(() => table.close())
    }
    return pRetry(runAttempt, {
      retries: MAX_CONFLICT_RETRIES,
      minTimeout: 20,
      randomize: true,
      shouldRetry: ({ error, attemptNumber }) => attemptNumber === 1 || CONFLICT_ERROR.test(error.message),
    }).catch((error: unknown) => Promise.reject(toIndexError(error)))
  }

  return {
    createTable: ({ tenant, replace }) =>
      withTable(
        tenant,
        async (table) => ((await hasTextIndexes(table)) ? undefined : createTextIndexes(table)),
        async (connection) => {
          if (replace) await connection.dropTable(tenant).catch(ignoreMissingTable)
          return connection.createEmptyTable(tenant, TABLE_SCHEMA, { existOk: true })
        },
      ),
    addRows: ({ tenant, rows }) =>
      withTable(tenant, async (table) => void (rows.length > 0 && (await table.add(toArrowTable(rows))))),
    removeDocuments: ({ tenant, ids }) =>
      withTable(tenant, async (table) => (await table.delete(filterIds(ids))).numDeletedRows),
    listDocuments: ({ tenant, ids, idPrefix = '' }) =>
      withTable(tenant, async (table) => {
        const rows = await table
          .query()
          .where(`${ids ? filterIds(ids) : filterIdPrefix(idPrefix)} AND ${COLUMNS.fingerprint} IS NOT NULL`)
          .select([COLUMNS.document, COLUMNS.fingerprint])
          .toArray()
        return rows.map(({ document, fingerprint }) => ({ document, fingerprint }))
      }),
    search: ({ tenant, ids, queries }) =>
      withTable(tenant, (table) => {
        const filter = ids && filterIds(ids)
        return Promise.all(queries.map((query) => runQuery(table, query, filter)))
      }),
    optimize: ({ tenant, purge }) => withTable(tenant, purge ? purgeTable : optimizeTable),
  }
}

async function runQuery(table: Table, query: IndexQuery, filter: string | undefined): Promise<string[]> {
  if (query.field !== 'vector' && query.terms.length === 0) return []
  const builder =
    query.field === 'vector'
      ? table
          .vectorSearch(query.vector)
          .distanceType('cosine')
          .minimumNprobes(VECTOR_PROBE_COUNT)
          .refineFactor(VECTOR_REFINE_FACTOR)
          .select([COLUMNS.document, '_distance'])
      : table
          .query()
          .fullTextSearch(
            new MatchQuery(query.terms.join(' '), COLUMNS[query.field], {
              operator: query.requiresAllTerms ? Operator.And : Operator.Or,
            }),
          )
          .select([COLUMNS.document, '_score'])
  if (filter) builder.where(filter)
  const rows = await builder.limit(query.rowLimit).toArray()
  return uniq(rows.map(({ document }) => document))
}

/** Only hexadecimal digits reach the SQL. */
function filterIds(ids: readonly string[]): string {
  const invalidId = ids.find((id) => !documentIdSchema.safeParse(id).success)
  if (invalidId === undefined) return ids.length > 0 ? `${COLUMNS.document} IN ('${ids.join("','")}')` : 'false'
  throw new PinpageError('invalid_request', `ids must be SHA-256 hashes, received ${JSON.stringify(invalidId)}.`)
}

function filterIdPrefix(idPrefix: string): string {
  if (/^[0-9a-f]*$/.test(idPrefix))
    return `${COLUMNS.document} > '${idPrefix}' AND ${COLUMNS.document} < '${idPrefix}g'`
  throw new PinpageError('invalid_request', `idPrefix must be hexadecimal, received ${JSON.stringify(idPrefix)}.`)
}

function ignoreMissingTable(error: unknown): void {
  if (!/not found/i.test(getErrorMessage(error))) throw error
}

function toIndexError(cause: unknown): PinpageError {
  if (cause instanceof PinpageError) return cause
  const message = getErrorMessage(cause)
  // The rest of the message is a trace through the engine's source files.
  const reason = message.split(/, \/|\n/)[0]
  const isMissing = /not found/i.test(message) && !/NoSuchBucket/.test(message)
  return UNAVAILABLE_ERROR.test(message) && !isMissing && !TRUNCATED_OBJECT_ERROR.test(message)
    ? new PinpageError('store_unavailable', `The collection index failed: ${reason}`, { cause })
    : new PinpageError('not_found', `The collection index is missing or damaged: ${reason}`, { cause })
}
