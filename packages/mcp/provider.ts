import { z } from 'zod'
import type { Answer } from '../core/answer.ts'
import type { CollectionAskOptions } from '../core/collections/ask-collection.ts'
import type { CollectionDocument } from '../core/collections/collection.ts'
import type { SearchOptions } from '../core/collections/search.ts'
import type { SearchResult } from '../core/collections/search-result.ts'
import type { Engine } from '../core/engine.ts'
import { PinpageError } from '../core/errors.ts'
import type { Extraction } from '../core/extract/extraction.ts'
import type { OnProgress } from '../core/progress.ts'
import type { Query, RecordQuery } from '../service/answers.ts'

export const documentPageSchema = z.object({
  documents: z.array(
    z.object({
      file: z.string().optional().describe('Its path or name.'),
      id: z.string().optional().describe("The SHA-256 of its bytes. Absent if the file hasn't been read yet."),
      status: z.enum(['not_indexed', 'indexing', 'ready', 'failed']).describe('A file is indexed on first use.'),
      pageCount: z.int().optional(),
      error: z.string().optional().describe('Why it failed.'),
    }),
  ),
  next: z.string().nullable().describe('The `cursor` of the next call, or null after the last document.'),
})

export type DocumentPage = z.infer<typeof documentPageSchema>

export type OpenedCollection = {
  ask(question: string, options: CollectionAskOptions): Promise<Answer>
  search(query: string, options: SearchOptions): Promise<SearchResult[]>
  /** The files that can't be read. */
  skipped: readonly { file: string }[]
}

/** The documents that one tool call may access: the files of some directories, or the uploads of a tenant. */
export type DocumentProvider = {
  engine: Engine
  signal?: AbortSignal
  listDocuments(options: { limit: number; cursor?: string }): Promise<DocumentPage>
  /** `reference` is a path, a name or an id. */
  openDocument(reference: string, password?: string): Promise<CollectionDocument>
  /** Without `name`, all documents. */
  openCollection(name?: string): Promise<OpenedCollection>
  answerQuestion(document: CollectionDocument, query: Query): Promise<Answer>
  extractRecord(document: CollectionDocument, query: RecordQuery): Promise<Extraction>
}

export type ToolCall = { toolName: string; signal: AbortSignal; onProgress: OnProgress }

/** Runs `use` with a provider for `call`. */
export type WithProvider = <Result extends object>(
  call: ToolCall,
  use: (provider: DocumentProvider) => Promise<Result>,
) => Promise<Result>

const MAX_LISTED_CANDIDATES = 5

/** `candidates` are the paths or ids of the documents that `reference` matches. Throws unless there is exactly one. */
export function requireSingleMatch(reference: string, candidates: readonly string[]): string {
  if (candidates.length === 1) return candidates[0]!
  const received = JSON.stringify(reference)
  if (candidates.length === 0) {
    throw new PinpageError('not_found', `document must be one that the tool "list" returns, received ${received}.`)
  }
  const examples = candidates.slice(0, MAX_LISTED_CANDIDATES).join(', ')
  throw new PinpageError(
    'invalid_request',
    `document ${received} matches ${candidates.length} documents. Pass one of: ${examples}.`,
  )
}
