import { basename } from 'node:path'
import pLimit from 'p-limit'
import type { CollectionDocument } from '../../core/collections/collection.ts'
import { READ_CONCURRENCY } from '../../core/collections/update-index.ts'
import type { Engine } from '../../core/engine.ts'
import { PinpageError } from '../../core/errors.ts'
import { extract } from '../../core/extract/extract.ts'
import { indexBytes } from '../../core/indexing/index-document.ts'
import { documentIdSchema } from '../../core/storage/keys.ts'
import { type DocumentPage, type DocumentProvider, requireSingleMatch } from '../../mcp/provider.ts'
import { answerQuery } from '../../service/answers.ts'
import { createEngineFileCache } from '../file-cache.ts'
import { openCollection, readCachedOutcome } from '../open-collection.ts'
import { withInput } from '../read-input.ts'
import { listServedFiles, resolveServedPaths } from './served-directories.ts'

type Context = { roots: readonly string[]; engine: Engine; signal: AbortSignal }

/** The files under `roots`. The store's other documents aren't accessible, even by id. */
export function createDirectoryProvider(context: Context): DocumentProvider {
  const { roots, engine, signal } = context
  return {
    engine,
    signal,
    listDocuments: (options) => listDocuments(options, context),
    openDocument: async (reference, password) =>
      openFile(requireSingleMatch(reference, await findFiles(reference, context)), password, context),
    async openCollection(name) {
      const files = await listServedFiles(
        name === undefined ? roots : await resolveServedPaths(name, 'directory', roots),
      )
      if (files.length > 0) return openCollection(files, engine, { signal })
      throw new PinpageError('not_found', `There are no served files in ${name ?? roots.join(', ')}.`)
    },
    answerQuestion: (document, query) => answerQuery([document], query, engine, signal),
    extractRecord: (document, query) => extract({ ...query, documents: [document], engine, signal }),
  }
}

/** Reads no file: the status comes from the file cache. */
async function listDocuments(
  { limit, cursor = '' }: { limit: number; cursor?: string },
  { roots, engine }: Context,
): Promise<DocumentPage> {
  const files = (await listServedFiles(roots)).filter((file) => file > cursor)
  const cache = createEngineFileCache(engine)
  const documents = await pLimit(READ_CONCURRENCY).map(
    files.slice(0, limit),
    async (file): Promise<DocumentPage['documents'][number]> => {
      const outcome = await readCachedOutcome(file, await cache.getEntry(file), engine)
      if (!outcome) return { file, status: 'not_indexed' }
      if ('error' in outcome) return { file, status: 'failed', error: outcome.error.message }
      return { file, id: outcome.manifest.id, status: 'ready', pageCount: outcome.manifest.pageCount }
    },
  )
  return { documents, next: files.length > limit ? files[limit - 1]! : null }
}

/** Interprets `reference` as a path, then as a file name, then as an id. */
async function findFiles(reference: string, { roots, engine }: Context): Promise<string[]> {
  const paths = await resolveServedPaths(reference, 'file', roots)
  if (paths.length > 0 || basename(reference) !== reference) return paths
  const files = await listServedFiles(roots)
  if (!documentIdSchema.safeParse(reference).success) return files.filter((file) => basename(file) === reference)
  const cache = createEngineFileCache(engine)
  const entries = await pLimit(READ_CONCURRENCY).map(files, (file) => cache.getEntry(file))
  // Files with the same id have the same bytes, so any of them will do.
  const index = entries.findIndex(({ outcome }) => outcome && 'id' in outcome && outcome.id === reference)
  return index < 0 ? [] : [files[index]!]
}

async function openFile(
  file: string,
  password: string | undefined,
  { engine, signal }: Context,
): Promise<CollectionDocument> {
  const cache = createEngineFileCache(engine)
  const entry = await cache.getEntry(file)
  const outcome = await readCachedOutcome(file, entry, engine)
  if (outcome && 'manifest' in outcome) return { file, manifest: outcome.manifest }
  const document = await withInput(file, (bytes, name) => indexBytes(bytes, engine, { name, password, signal }))
  // A cached id opens a document without its password.
  if (!document.manifest.locked) entry.setOutcome({ id: document.manifest.id })
  await cache.save()
  return { ...document, file }
}
