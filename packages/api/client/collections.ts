import type { Answer, Mode } from '../../core/answer.ts'
import type { SearchResult } from '../../core/collections/search-result.ts'
import { PinpageError } from '../../core/errors.ts'
import type { Turn } from '../../core/history.ts'
import type { SearchResults } from '../collection-schemas.ts'
import type { Answers } from '../schemas.ts'
import { createJsonRequest, type Transport } from './transport.ts'

type Abortable = { signal?: AbortSignal }

export type SearchOptions = Abortable & {
  /** From 1 to 30. 10 by default. */
  limit?: number
}

export type CollectionOptions = {
  /** Restricts the collection to these ids. */
  documents?: readonly string[]
}

/** The collection `all` is every document of the tenant. Any other exists while it has a document. */
export type CollectionClient = {
  /** The passages of one document that best match `query`. */
  search(id: string, query: string, options?: SearchOptions & { password?: string }): Promise<SearchResult[]>
  askCollection(
    name: string,
    question: string,
    options?: Abortable & CollectionOptions & { mode?: Mode; history?: readonly Turn[] },
  ): Promise<Answer>
  /** One request, so all of `questions` must be answered within the server's deadline. */
  askCollectionMany(
    name: string,
    questions: readonly string[],
    options?: Parameters<CollectionClient['askCollection']>[2],
  ): Promise<Answer[]>
  searchCollection(name: string, query: string, options?: SearchOptions & CollectionOptions): Promise<SearchResult[]>
  addToCollection(name: string, id: string, options?: Abortable): Promise<void>
  /** Also succeeds if the document isn't in the collection. */
  removeFromCollection(name: string, id: string, options?: Abortable): Promise<void>
}

export function createCollectionClient(
  transport: Transport,
  getDocumentPath: (id: string) => string,
): CollectionClient {
  async function postSearch(path: string, body: object, signal?: AbortSignal): Promise<SearchResult[]> {
    return (await transport.json<SearchResults>(`${path}/search`, createJsonRequest(body, signal))).results
  }
  async function changeMember(method: string, name: string, id: string, { signal }: Abortable = {}): Promise<void> {
    await transport.call(getCollectionPath(name) + getDocumentPath(id).replace('/v1', ''), { method, signal })
  }
  return {
    search: (id, query, { limit, password, signal } = {}) =>
      postSearch(getDocumentPath(id), { query, limit, password }, signal),
    askCollection: async (name, question, { mode, history, documents, signal } = {}) =>
      transport.json(
        `${getCollectionPath(name)}/ask`,
        createJsonRequest({ question, mode, history, documents }, signal),
      ),
    async askCollectionMany(name, questions, { mode, history, documents, signal } = {}) {
      if (questions.length === 0) return []
      const request = createJsonRequest({ questions, mode, history, documents }, signal)
      return (await transport.json<Answers>(`${getCollectionPath(name)}/ask`, request)).answers
    },
    searchCollection: async (name, query, { limit, documents, signal } = {}) =>
      postSearch(getCollectionPath(name), { query, limit, documents }, signal),
    addToCollection: (name, id, options) => changeMember('PUT', name, id, options),
    removeFromCollection: (name, id, options) => changeMember('DELETE', name, id, options),
  }
}

/** A URL drops the segments `.` and `..`, however they are encoded, which would address another route. */
function getCollectionPath(name: string): string {
  if (!/^\.*$/.test(name)) return `/v1/collections/${encodeURIComponent(name)}`
  throw new PinpageError('invalid_request', `name must be a collection's name, received "${name}".`)
}
