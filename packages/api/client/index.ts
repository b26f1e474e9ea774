import type { Answer, Mode } from '../../core/answer.ts'
import type { Extraction, SchemaInput } from '../../core/extract/extraction.ts'
import type { Turn } from '../../core/history.ts'
import type { Box } from '../../core/page.ts'
import type { PageText } from '../../core/page-text/page-text.ts'
import type { Table } from '../../core/tables/table.ts'
import type { DocumentInfo } from '../../service/document-info.ts'
import type { Answers, AskRequest, DocumentList, TableList } from '../schemas.ts'
import { type CollectionClient, createCollectionClient } from './collections.ts'
import { type ApiError, type ClientOptions, createJsonRequest, createTransport } from './transport.ts'
import { pollUntilReady, type Uploaded, type UploadOptions, upload, type WaitOptions } from './upload.ts'

export type { Citation } from '../../core/answer.ts'
export { formatCitationLabel, wordAnswer } from '../../core/answer-wording.ts'
export type { SearchResult } from '../../core/collections/search-result.ts'
export { PinpageError } from '../../core/errors.ts'
export type { Evidence, Extraction, SchemaInput } from '../../core/extract/extraction.ts'
export { type Turn, trimHistory } from '../../core/history.ts'
export type { PageText } from '../../core/page-text/page-text.ts'
export type { Table, TableCell } from '../../core/tables/table.ts'
export type { WebhookEvent } from '../../service/webhook.ts'
export { ApiError } from './transport.ts'
export { verifyWebhook } from './webhook.ts'
export type { Answer, Box, ClientOptions, DocumentInfo, Mode, Uploaded, UploadOptions, WaitOptions }

type Abortable = { signal?: AbortSignal }

export type AskOptions = Abortable & { mode?: Mode; pages?: string; history?: readonly Turn[]; password?: string }

export type ImageOptions = Abortable & {
  /** The longest edge, in pixels. */
  size?: number
  format?: 'jpeg' | 'png'
  highlights?: readonly Box[]
  password?: string
}

export type TablesOptions = Abortable & { password?: string }

/** Several ids are queried as one document, with pages numbered consecutively. */
type Ids = string | readonly string[]

export type Client = CollectionClient & {
  /** Uploads a file unless the server has it, and waits until it is indexed. */
  upload(file: Blob | Uint8Array, options?: UploadOptions): Promise<Uploaded>
  ask(ids: Ids, question: string, options?: AskOptions): Promise<Answer>
  askMany(ids: Ids, questions: readonly string[], options?: AskOptions): Promise<Answer[]>
  /** `schema` is a JSON Schema, or the name of a ready one. */
  extract(ids: Ids, schema: SchemaInput, options?: AskOptions): Promise<Extraction>
  getDocument(id: string, options?: Abortable): Promise<DocumentInfo>
  waitUntilReady(id: string, options?: WaitOptions): Promise<DocumentInfo>
  listDocuments(options?: Abortable): AsyncIterable<DocumentInfo>
  /** Also succeeds if the document doesn't exist. */
  deleteDocument(id: string, options?: Abortable): Promise<void>
  getPageText(id: string, page: number, options?: Abortable & { password?: string }): Promise<PageText>
  getTables(id: string, options?: TablesOptions): Promise<Table[]>
  getTablesCsv(id: string, options?: TablesOptions): Promise<Blob>
  pageImage(id: string, page: number, options?: ImageOptions): Promise<Blob>
}

const QUESTIONS_PER_REQUEST = 20

export function createClient(options: ClientOptions): Client {
  const transport = createTransport(options)

  function postQuestions<Body>(
    ids: Ids,
    questions: AskRequest,
    { mode, pages, history, password, signal }: AskOptions = {},
  ): Promise<Body> {
    const [id = '', ...join] = [ids].flat()
    const request: AskRequest = {
      ...questions,
      mode,
      pages,
      history,
      password,
      join: join.length > 0 ? join : undefined,
    }
    return transport.json(`${getDocumentPath(id)}/ask`, createJsonRequest(request, signal))
  }

  const getDocument: Client['getDocument'] = (id, { signal } = {}) => transport.json(getDocumentPath(id), { signal })

  return {
    ...createCollectionClient(transport, getDocumentPath),
    getDocument,
    upload: (file, callOptions = {}) => upload(file, callOptions, transport),
    waitUntilReady: async (id, callOptions = {}) =>
      pollUntilReady(await getDocument(id, callOptions), callOptions, transport),
    ask: (ids, question, callOptions) => postQuestions(ids, { question }, callOptions),

    async askMany(ids, questions, callOptions) {
      const answers: Answer[] = []
      for (let offset = 0; offset < questions.length; offset += QUESTIONS_PER_REQUEST) {
        const response = await postQuestions<Answers>(
          ids,
          { questions: questions.slice(offset, offset + QUESTIONS_PER_REQUEST) },
          callOptions,
        )
        answers.push(...response.answers)
      }
      return answers
    },

    extract(ids, schema, { mode, pages, password, signal } = {}) {
      const [id = '', ...join] = [ids].flat()
      const request = { schema, mode, pages, password, join: join.length > 0 ? join : undefined }
      return transport.json(`${getDocumentPath(id)}/extract`, createJsonRequest(request, signal))
    },

    async *listDocuments({ signal } = {}) {
      for (let query: string | null = ''; query !== null;) {
        const { documents, next }: DocumentList = await transport.json(`/v1/documents${query}`, { signal })
        yield* documents
        query = next && `?cursor=${next}`
      }
    },

    async deleteDocument(id, { signal } = {}) {
      await transport.call(getDocumentPath(id), { method: 'DELETE', signal }).catch((error: Partial<ApiError>) => {
        if (error.code !== 'not_found' || !error.requestId) throw error
        // A wrong base URL also returns 404, which must not be reported as a deletion.
        return transport.json('/v1/documents?limit=1', { signal })
      })
    },

    getPageText: (id, page, { password, signal } = {}) =>
      transport.json(`${getDocumentPath(id)}/pages/${page}/text`, { headers: createPasswordHeaders(password), signal }),

    async getTables(id, { password, signal } = {}) {
      const headers = createPasswordHeaders(password)
      const { tables }: TableList = await transport.json(`${getDocumentPath(id)}/tables`, { headers, signal })
      return tables
    },

    async getTablesCsv(id, { password, signal } = {}) {
      const headers = createPasswordHeaders(password)
      return (await transport.call(`${getDocumentPath(id)}/tables?format=csv`, { headers, signal })).blob()
    },

    async pageImage(id, page, { size, format, highlights = [], password, signal } = {}) {
      const query = new URLSearchParams()
      if (size) query.set('size', String(Math.round(size)))
      if (format) query.set('format', format)
      if (highlights.length > 0) query.set('highlight', highlights.map(formatBox).join(';'))
      const headers = createPasswordHeaders(password)
      return (await transport.call(`${getDocumentPath(id)}/pages/${page}?${query}`, { headers, signal })).blob()
    },
  }
}

function getDocumentPath(id: string): string {
  return `/v1/documents/${encodeURIComponent(id)}`
}

function createPasswordHeaders(password: string | undefined): HeadersInit {
  return password ? { 'x-pinpage-password': encodeURIComponent(password) } : {}
}

function formatBox({ left, top, width, height }: Box): string {
  return [left, top, width, height].map((value) => Math.min(Math.max(value, 0), 1).toFixed(4)).join(',')
}
