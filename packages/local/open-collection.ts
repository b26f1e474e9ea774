import pLimit from 'p-limit'
import { z } from 'zod'
import { type Answer, type Citation, modeSchema } from '../core/answer.ts'
import { askCollection, type CollectionAskOptions } from '../core/collections/ask-collection.ts'
import { createFixedCollection } from '../core/collections/collection.ts'
import { type SearchOptions, searchCollection } from '../core/collections/search.ts'
import type { SearchResult } from '../core/collections/search-result.ts'
import { READ_CONCURRENCY } from '../core/collections/update-index.ts'
import type { Engine } from '../core/engine.ts'
import { historySchema } from '../core/history-schema.ts'
import { indexBytes, readCurrentManifest } from '../core/indexing/index-document.ts'
import { HIGHLIGHT_EDGE, renderPage } from '../core/indexing/render-page.ts'
import { createDocumentNotFoundError } from '../core/storage/keys.ts'
import type { Manifest } from '../core/storage/manifest.ts'
import { checkQuestion } from '../core/text/question.ts'
import { createEngineFileCache, type FileCacheEntry } from './file-cache.ts'
import { listFiles } from './list-files.ts'
import { checkSearch, parseOptions, signalSchema } from './parse-options.ts'
import { withInput } from './read-input.ts'
import {
  addSkippedWarning,
  CONTENT_ERROR_CODES,
  checkSkippedFiles,
  type SkippedFile,
  toSkippedFile,
} from './skipped-files.ts'

export type CollectionFile = {
  /** Its path. */
  file: string
  /** The SHA-256 of its bytes. */
  id: string
  pageCount: number
  /** Whether it had been indexed before. */
  cached: boolean
  warnings: string[]
}

export type PinpageCollection = {
  files: CollectionFile[]
  /** The files that can't be read, including locked PDFs. */
  skipped: SkippedFile[]
  /** Finds the file that the question means, and answers from it. */
  ask(question: string, options?: CollectionAskOptions): Promise<Answer>
  search(query: string, options?: SearchOptions): Promise<SearchResult[]>
  /** The page of a citation or a search result as a PNG, with its words marked. */
  highlight(citation: Pick<Citation, 'document' | 'page' | 'boxes'>): Promise<Uint8Array>
}

type Member = { file: string; manifest: Manifest; cached: boolean }

// One file is parsed while another is encoded.
const INDEX_CONCURRENCY = 2

const openSchema = z.object({ paths: z.array(z.string()).min(1), signal: signalSchema })
const askSchema = z.object({
  question: z.string(),
  mode: modeSchema.optional(),
  history: historySchema.optional(),
  pages: z.undefined('A collection has no page numbers').optional(),
  signal: signalSchema,
})

export async function openCollection(
  paths: string | readonly string[],
  engine: Engine,
  { signal }: { signal?: AbortSignal } = {},
): Promise<PinpageCollection> {
  const listed = await listFiles(parseOptions(openSchema, { paths: [paths].flat(), signal }).paths)
  const outcomes = await indexFiles([...new Set(listed)], engine, signal)
  const members = outcomes.filter((outcome) => 'manifest' in outcome)
  const skipped = outcomes.filter((outcome) => 'error' in outcome)
  checkSkippedFiles(skipped, members.length, paths)
  const collection = createFixedCollection(members, engine)
  return {
    files: members.map(({ file, cached, manifest: { id, pageCount, warnings } }) => ({
      file,
      id,
      pageCount,
      cached,
      warnings,
    })),
    skipped,
    async ask(question, options) {
      checkQuestion(parseOptions(askSchema, { ...options, question }).question)
      return addSkippedWarning(await askCollection({ ...options, question, collection, engine }), skipped)
    },
    async search(query, options) {
      checkSearch(query, options)
      return searchCollection({ ...options, query, collection, engine })
    },
    async highlight({ document, page, boxes }) {
      const member = members.find(({ manifest }) => manifest.id === document)
      if (!member) throw createDocumentNotFoundError()
      return renderPage([member], page, engine, { longestEdge: HIGHLIGHT_EDGE, format: 'png', highlights: boxes })
    },
  }
}

/** Reads only the files that the file cache doesn't resolve to a stored document. */
async function indexFiles(files: string[], engine: Engine, signal?: AbortSignal): Promise<(Member | SkippedFile)[]> {
  const cache = createEngineFileCache(engine)
  const entries = await pLimit(READ_CONCURRENCY).map(files, async (file) => {
    signal?.throwIfAborted()
    const entry = await cache.getEntry(file)
    return { file, entry, cachedOutcome: await readCachedOutcome(file, entry, engine) }
  })
  const total = entries.filter(({ cachedOutcome }) => !cachedOutcome).length
  let done = 0
  const reportProgress = (): void => engine.onProgress?.({ task: 'Indexing', done, total, unit: 'files' })
  if (total > 0) reportProgress()
  // Page counts would interleave with the file count.
  const fileEngine = { ...engine, onProgress: undefined }
  const limit = pLimit(INDEX_CONCURRENCY)
  try {
    return await limit.map(entries, async ({ file, entry, cachedOutcome }) => {
      if (cachedOutcome) return cachedOutcome
      const outcome = await indexFile(file, entry, fileEngine, signal)
      done++
      reportProgress()
      return outcome
    })
  } finally {
    limit.clearQueue()
    await cache.save()
  }
}

export async function readCachedOutcome(
  file: string,
  { outcome }: FileCacheEntry,
  engine: Engine,
): Promise<Member | SkippedFile | undefined> {
  if (!outcome || 'error' in outcome) return outcome && { file, error: outcome.error }
  const manifest = await readCurrentManifest(outcome.id, engine)
  return manifest && { file, manifest, cached: true }
}

async function indexFile(
  file: string,
  entry: FileCacheEntry,
  engine: Engine,
  signal?: AbortSignal,
): Promise<Member | SkippedFile> {
  try {
    const { manifest, cached } = await withInput(file, (bytes, name) => indexBytes(bytes, engine, { name, signal }))
    entry.setOutcome({ id: manifest.id })
    return { file, manifest, cached }
  } catch (error) {
    const skipped = toSkippedFile(file, error)
    if (CONTENT_ERROR_CODES.includes(skipped.error.code)) entry.setOutcome({ error: skipped.error })
    return skipped
  }
}
