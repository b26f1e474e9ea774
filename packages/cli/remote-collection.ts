import type { Client, Uploaded } from '../api/client/index.ts'
import { MAX_LISTED_IDS } from '../api/collection-schemas.ts'
import type { Answer, Citation } from '../core/answer.ts'
import { PinpageError, toErrorBody } from '../core/errors.ts'
import { HIGHLIGHT_EDGE } from '../core/indexing/render-page.ts'
import type { Store } from '../core/ports/store.ts'
import { createFileCache, type FileCacheEntry } from '../local/file-cache.ts'
import { listFiles } from '../local/list-files.ts'
import type { CollectionFile, PinpageCollection } from '../local/open-collection.ts'
import { withInput } from '../local/read-input.ts'
import { addSkippedWarning, checkSkippedFiles, type SkippedFile, toSkippedFile } from '../local/skipped-files.ts'
import { showProgress } from './output.ts'

type RemoteOptions = { client: Client; signal?: AbortSignal }

/**
 * Uploads the files that the server lacks, and queries the collection `all`, restricted to them.
 * `cacheStore` keeps the files' ids between calls.
 */
export async function openRemoteCollection(
  paths: string | readonly string[],
  { client, cacheStore, signal }: RemoteOptions & { cacheStore: Store },
): Promise<PinpageCollection> {
  const listed = await listFiles([paths].flat())
  if (listed.length > MAX_LISTED_IDS) {
    throw new PinpageError(
      'too_large',
      `With --server, a collection has up to ${MAX_LISTED_IDS} files, received ${listed.length}.`,
    )
  }
  const [files, skipped] = [[] as CollectionFile[], [] as SkippedFile[]]
  // Only ids are cached, which are the same on every server.
  const cache = createFileCache({ store: cacheStore, prefix: '', getFingerprint: async () => '' })
  await using cleanup = new AsyncDisposableStack()
  cleanup.defer(cache.save)
  for (const [index, file] of listed.entries()) {
    try {
      const entry = await cache.getEntry(file)
      const { id, pageCount = 0, cached, warnings } = await ensureUploaded(file, entry, { client, signal })
      files.push({ file, id, pageCount, cached, warnings })
      if (!cached) showProgress({ task: 'Indexing', done: index + 1, total: listed.length, unit: 'files' })
    } catch (error) {
      skipped.push(toSkippedFile(file, error))
    }
  }
  checkSkippedFiles(skipped, files.length, paths)
  const documents = files.map(({ id }) => id)
  const pathsById = new Map(files.toReversed().map(({ id, file }) => [id, file]))
  // The server has each document's name from its first upload, and not its path.
  const addPath = <Item extends Pick<Citation, 'document' | 'file'>>(item: Item): Item => ({
    ...item,
    file: pathsById.get(item.document ?? ''),
  })
  function addPaths(answer: Answer): Answer {
    const matches = answer.matches?.map(addPaths)
    const items = matches?.[0]?.kind === 'passage' && answer.kind === 'list' && matches.map(({ file }) => file!)
    return {
      ...addPath(answer),
      ...(items && { items, answer: items.join(', ') }),
      citations: answer.citations.map(addPath),
      alternatives: answer.alternatives.map((other) => ({ ...other, citations: other.citations.map(addPath) })),
      matches,
    }
  }
  return {
    files,
    skipped,
    ask: async (question, options) =>
      addSkippedWarning(addPaths(await client.askCollection('all', question, { ...options, documents })), skipped),
    search: async (query, options) =>
      (await client.searchCollection('all', query, { ...options, documents })).map(addPath),
    async highlight({ document = '', page, boxes }) {
      const image = await client.pageImage(document, page, { size: HIGHLIGHT_EDGE, format: 'png', highlights: boxes })
      return new Uint8Array(await image.arrayBuffer())
    },
  }
}

/** Reads `file` only if `entry` has no id of a document that is ready on the server. */
async function ensureUploaded(
  file: string,
  entry: FileCacheEntry,
  { client, signal }: RemoteOptions,
): Promise<Uploaded> {
  if (entry.outcome && 'id' in entry.outcome) {
    const document = await client
      .getDocument(entry.outcome.id, { signal })
      .catch((error: unknown) => (toErrorBody(error).code === 'not_found' ? undefined : Promise.reject(error)))
    if (document?.status === 'ready') return { ...document, cached: true }
  }
  const uploaded = await withInput(file, (bytes, name) => client.upload(bytes, { name, signal }))
  entry.setOutcome({ id: uploaded.id })
  return uploaded
}
