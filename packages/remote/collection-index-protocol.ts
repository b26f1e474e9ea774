import { z } from 'zod'
import type { CollectionIndex } from '../core/ports/collection-index.ts'
import { TEXT_VECTOR_WIDTH } from '../core/ports/encoders.ts'
import { documentIdSchema, tenantSchema } from '../core/storage/keys.ts'
import { createClient, createDispatcher, floatsSchema, type Protocol, type Transport } from './calls.ts'

const tenant = tenantSchema
const document = documentIdSchema
const ids = z.array(document)
const rowLimit = z.int().positive()

const vector = z.custom<Int8Array>(
  (value) => value instanceof Int8Array && value.length === TEXT_VECTOR_WIDTH,
  `Expected an int8 array of length ${TEXT_VECTOR_WIDTH}`,
)
const row = z.union([
  z.object({ document, passageTerms: z.string(), vector }),
  z.object({ document, documentTerms: z.string(), fingerprint: z.string() }),
])
const query = z.union([
  z.object({ field: z.literal('vector'), vector: floatsSchema, rowLimit }),
  z.object({
    field: z.enum(['documentTerms', 'passageTerms']),
    terms: z.array(z.string()),
    requiresAllTerms: z.boolean().optional(),
    rowLimit,
  }),
])
const noResult = z.void().optional()

const collectionIndexProtocol = {
  facts: z.object({}),
  methods: {
    createTable: { input: z.object({ tenant, replace: z.boolean().optional() }), result: noResult },
    addRows: { input: z.object({ tenant, rows: z.array(row) }), result: noResult },
    removeDocuments: { input: z.object({ tenant, ids }), result: z.int() },
    listDocuments: {
      input: z.object({ tenant, ids: ids.optional(), idPrefix: z.string().optional() }),
      result: z.array(z.object({ document, fingerprint: z.string() })),
    },
    search: { input: z.object({ tenant, ids: ids.optional(), queries: z.array(query) }), result: z.array(ids) },
    optimize: { input: z.object({ tenant, purge: z.boolean().optional() }), result: noResult },
  },
} satisfies Protocol

export function createRemoteCollectionIndex(transport: Transport): CollectionIndex {
  return createClient(collectionIndexProtocol, transport)
}

export function serveCollectionIndex(index: CollectionIndex): Transport {
  return createDispatcher(collectionIndexProtocol, { ...index, describe: async () => ({}) })
}
