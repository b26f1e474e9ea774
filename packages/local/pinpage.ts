import { z } from 'zod'
import { type Answer, type Citation, modeSchema } from '../core/answer.ts'
import { type AskOptions, ask } from '../core/ask/ask.ts'
import { addCitationSources, addEvidenceSources } from '../core/citation-sources.ts'
import { purgeDeletedDocuments } from '../core/collections/apply-changes.ts'
import { type SearchOptions, searchDocuments } from '../core/collections/search.ts'
import type { SearchResult } from '../core/collections/search-result.ts'
import { checkModeIsAvailable } from '../core/engine.ts'
import { PinpageError } from '../core/errors.ts'
import { type ExtractOptions, extract } from '../core/extract/extract.ts'
import type { Extraction, SchemaInput } from '../core/extract/extraction.ts'
import { resolveSchema } from '../core/extract/ready-schemas.ts'
import { historySchema } from '../core/history-schema.ts'
import { type IndexedDocument, indexBytes } from '../core/indexing/index-document.ts'
import { HIGHLIGHT_EDGE, renderPage } from '../core/indexing/render-page.ts'
import type { OnProgress } from '../core/progress.ts'
import { loadTables } from '../core/tables/load-tables.ts'
import { concatTables, type Table } from '../core/tables/table.ts'
import { checkQuestion } from '../core/text/question.ts'
import { cleanStoreIfDue } from './clean-store.ts'
import { createLocalEngine } from './engine.ts'
import { openCollection, type PinpageCollection } from './open-collection.ts'
import { checkSearch, parseOptions, signalSchema } from './parse-options.ts'
import { type FileInput, getInputPaths, withInput } from './read-input.ts'
import type { Settings } from './settings.ts'

/** Several files are read as one document, with pages counted across them. */
export type Files = FileInput | readonly FileInput[]
export type OpenOptions = {
  password?: string
  /** Aborting rejects the call with `signal.reason`. The pages indexed so far stay in the store. */
  signal?: AbortSignal
}

export type IndexedFile = {
  /** The SHA-256 of its bytes. */
  id: string
  pageCount: number
  /** Whether it had been indexed before. */
  cached: boolean
  warnings: string[]
}

export type PinpageDocument = {
  files: IndexedFile[]
  ask(question: string, options?: AskOptions): Promise<Answer>
  /** The record that `schema` describes: a JSON Schema, or the name of a ready one. */
  extract(schema: SchemaInput, options?: ExtractOptions): Promise<Extraction>
  /** The passages that best match `query`. Each result's `page` is counted within its own file. */
  search(query: string, options?: SearchOptions): Promise<SearchResult[]>
  /** The tables of all files, in page order. */
  getTables(options?: { signal?: AbortSignal }): Promise<Table[]>
  /** The cited page as a PNG, with the answer's words marked. */
  highlight(citation: Citation): Promise<Uint8Array>
}

export type Pinpage = {
  ask(question: string, files: Files, options?: AskOptions & OpenOptions): Promise<Answer>
  extract(schema: SchemaInput, files: Files, options?: ExtractOptions & OpenOptions): Promise<Extraction>
  /** Indexes `files` unless they are cached, and returns a document for any number of questions. */
  open(files: Files, options?: OpenOptions): Promise<PinpageDocument>
  /** Indexes the files and directories in `paths` unless they are cached, for questions across them. */
  openCollection(paths: string | readonly string[], options?: { signal?: AbortSignal }): Promise<PinpageCollection>
  /** Frees the models' memory. A process can end without it. */
  close(): Promise<void>
}

const openSchema = z.object({ signal: signalSchema })
const askSchema = z.object({
  question: z.string(),
  mode: modeSchema.optional(),
  pages: z.string().optional(),
  history: historySchema.optional(),
  signal: signalSchema,
})

const extractSchema = askSchema.pick({ mode: true, pages: true, signal: true })

/** Settings that aren't given come from the environment. */
export async function createPinpage({
  onProgress,
  ...settings
}: Partial<Settings> & { onProgress?: OnProgress } = {}): Promise<Pinpage> {
  const { engine, close } = await createLocalEngine(settings, { onProgress })
  // The store may be read-only. If it is unavailable, the first call reports that.
  await cleanStoreIfDue(engine).catch(() => undefined)
  await purgeDeletedDocuments(engine).catch(() => undefined)

  async function open(files: Files, { password, signal }: OpenOptions = {}): Promise<PinpageDocument> {
    parseOptions(openSchema, { signal })
    const documents: (IndexedDocument & { cached: boolean })[] = []
    for (const file of [files].flat()) {
      documents.push(await withInput(file, (bytes, name) => indexBytes(bytes, engine, { name, password, signal })))
    }
    if (documents.length === 0) throw new PinpageError('invalid_request', 'No file was given.')
    return {
      files: documents.map(({ manifest: { id, pageCount, warnings }, cached }) => ({
        id,
        pageCount,
        cached,
        warnings,
      })),
      async ask(question, options) {
        checkAsk(question, options)
        const paths = getInputPaths(files)
        return addCitationSources(
          await ask({ ...options, documents, question, engine }),
          documents.map(({ manifest }, index) => ({ ...manifest, name: paths[index] })),
        )
      },
      async extract(schema, options) {
        const checked = parseOptions(extractSchema, options ?? {})
        const paths = getInputPaths(files)
        return addEvidenceSources(
          await extract({ ...checked, documents, schema, engine }),
          documents.map(({ manifest }, index) => ({ ...manifest, name: paths[index] })),
        )
      },
      async search(query, options) {
        checkSearch(query, options)
        const paths = getInputPaths(files)
        const named = documents.map((document, index) => ({ ...document, file: paths[index] }))
        return searchDocuments({ ...options, documents: named, query, engine })
      },
      async getTables(options = {}) {
        const { signal } = parseOptions(openSchema, options)
        const loading = documents.map(async (document) => ({
          pageCount: document.manifest.pageCount,
          tables: await loadTables(document, engine, signal),
        }))
        return concatTables(await Promise.all(loading))
      },
      highlight: ({ page, boxes }) =>
        renderPage(documents, page, engine, { longestEdge: HIGHLIGHT_EDGE, format: 'png', highlights: boxes }),
    }
  }

  return {
    open,
    openCollection: (paths, options) => openCollection(paths, engine, options),
    close,
    async extract(schema, files, options) {
      resolveSchema(schema)
      checkModeIsAvailable(options?.mode, engine)
      return (await open(files, options)).extract(schema, options)
    },
    async ask(question, files, options) {
      checkAsk(question, options)
      checkModeIsAvailable(options?.mode, engine)
      return (await open(files, options)).ask(question, options)
    },
  }
}

function checkAsk(question: string, options?: AskOptions): void {
  checkQuestion(parseOptions(askSchema, { ...options, question }).question)
}
