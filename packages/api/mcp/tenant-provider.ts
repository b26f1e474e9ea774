import { askCollection } from '../../core/collections/ask-collection.ts'
import { searchCollection } from '../../core/collections/search.ts'
import { PinpageError } from '../../core/errors.ts'
import { documentIdSchema } from '../../core/storage/keys.ts'
import { type DocumentProvider, requireSingleMatch } from '../../mcp/provider.ts'
import { answerQueries } from '../../service/answers.ts'
import { ALL_DOCUMENTS, collectionNameSchema } from '../../service/collection-members.ts'
import { openTenantCollection } from '../../service/collections.ts'
import type { Service } from '../../service/service.ts'
import { type Deadline, pollDocument } from '../../service/waiting.ts'
import { parseInput } from '../input.ts'
import { requireDocumentInfo, requireReadyDocument } from '../lookup.ts'
import { listPage } from '../routes/documents.ts'
import { listQuerySchema } from '../schemas.ts'

// Names have no index, so a lookup reads the status of each document.
const MAX_DOCUMENTS_FOR_NAME_LOOKUP = 1000

export function createTenantProvider(service: Service, deadline: Deadline): DocumentProvider {
  const { engine } = service
  return {
    engine,
    signal: deadline.signal,
    async listDocuments(options) {
      const { limit, cursor } = parseInput(listQuerySchema, options)
      const { documents, next } = await listPage(limit, cursor, service)
      return { documents: documents.map((info) => ({ ...info, file: info.name, error: info.error?.message })), next }
    },
    async openDocument(reference, password) {
      const id = documentIdSchema.safeParse(reference).data ?? (await findIdByName(reference, service))
      await reportIndexingProgress(id, service, deadline)
      const document = await requireReadyDocument(id, password, service, deadline)
      return { ...document, file: document.manifest.name }
    },
    async openCollection(name = ALL_DOCUMENTS) {
      const collection = await openTenantCollection({ name: parseInput(collectionNameSchema, name) }, service, deadline)
      return {
        ask: (question, options) => askCollection({ ...options, question, collection, engine }),
        search: (query, options) => searchCollection({ ...options, query, collection, engine }),
        skipped: [],
      }
    },
    answerQuestion: async (document, query) => (await answerQueries([document], [query], service, deadline))[0]!,
    extractRecord: async (document, query) => (await answerQueries([document], [query], service, deadline))[0]!,
  }
}

async function findIdByName(name: string, service: Service): Promise<string> {
  const { documents, next } = await listPage(MAX_DOCUMENTS_FOR_NAME_LOOKUP, undefined, service)
  if (next !== null) {
    const message = `document must be an id if there are over ${MAX_DOCUMENTS_FOR_NAME_LOOKUP} documents, received ${JSON.stringify(name)}.`
    throw new PinpageError('invalid_request', message)
  }
  const ids = documents.filter((info) => info.name === name).map(({ id }) => id)
  return requireSingleMatch(name, ids)
}

/** Returns when the workers have finished indexing, or at the deadline. A locked PDF is indexed by the call itself. */
async function reportIndexingProgress(id: string, service: Service, deadline: Deadline): Promise<void> {
  await pollDocument(id, service.engine, deadline, async () => {
    const info = await requireDocumentInfo(id, service)
    if (info.status !== 'indexing' || info.locked) return info
    if (info.progress.total > 0) service.engine.onProgress?.({ task: 'Indexing', ...info.progress, unit: 'pages' })
    return undefined
  })
}
