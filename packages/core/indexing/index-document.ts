import { uniq } from 'es-toolkit'
import { encodeJson, sha256Hex } from '../bytes.ts'
import { recordAddition } from '../collections/record-change.ts'
import type { Engine } from '../engine.ts'
import { PinpageError } from '../errors.ts'
import { LIMITS } from '../limits.ts'
import {
  deleteByPrefix,
  deleteDocument,
  deletePlaintext,
  evictDocument,
  hasSource,
  putInDocument,
} from '../storage/documents.ts'
import type { DocumentKey } from '../storage/encryption.ts'
import { createDocumentNotFoundError, getFeaturesPrefix, getManifestKey } from '../storage/keys.ts'
import { FORMAT_VERSION, type Manifest, readManifest, readManifestState } from '../storage/manifest.ts'
import { putSource, repairSource } from '../storage/source.ts'
import { detectOtherLanguage } from '../text/language.ts'
import { formatPageRanges } from '../text/page-ranges.ts'
import { UNREAD_CONTENT_WARNINGS } from '../unread-content.ts'
import { createDocumentFile, type DocumentFile, type FileAccess } from './document-file.ts'
import { getPagesFingerprint, getSearchFingerprint } from './fingerprints.ts'
import { findIllegiblePages } from './illegible-pages.ts'
import { loadSearchIndex, type SearchIndex } from './search-index.ts'

/** An indexed document, with the bytes for reopening its file. Only a locked PDF has `password` and `key`. */
export type IndexedDocument = { manifest: Manifest; password?: string; key?: DocumentKey; bytes?: Uint8Array }

export type IndexOptions = { name?: string; password?: string }

const LANGUAGE_SAMPLE_PASSAGES = 12
const LANGUAGE_SAMPLE_CHARACTERS = 2000

export function checkFileSize(size: number): void {
  if (size === 0) throw new PinpageError('empty_file', 'The file is empty.')
  if (size <= LIMITS.fileBytes) return
  throw new PinpageError(
    'too_large',
    `The file has ${Math.ceil(size / 1e6)} MB, and the limit is ${LIMITS.fileBytes / 1e6} MB.`,
  )
}

/** Stores and indexes a file, unless it is already indexed. An unreadable file leaves nothing in the store. */
export async function indexBytes(
  bytes: Uint8Array,
  engine: Engine,
  { name, password, signal }: IndexOptions & Pick<FileAccess, 'signal'> = {},
): Promise<IndexedDocument & { cached: boolean }> {
  signal?.throwIfAborted()
  checkFileSize(bytes.length)
  const id = await sha256Hex(bytes)
  const cached = await findDocument(id, engine, password, bytes)
  await using file = createDocumentFile(id, engine, { password, key: cached?.key, bytes, signal })
  // A locked PDF has no features under a password that is given for the first time.
  if (cached?.key) await loadSearchIndex(file, engine)
  if (cached) return { ...cached, cached: true }
  const key = await file.open().then(file.getKey)
  await putSource(id, bytes, engine)
  const manifest = await finishIndex(file, engine, name).catch(async (error: unknown) => {
    if (error instanceof PinpageError && error.code === 'damaged_file') await deleteDocument(id, engine)
    throw error
  })
  return { manifest, ...(key && { password, key }), bytes, cached: false }
}

/** Indexes the missing parts, merges all parts, and writes the manifest, which marks the document as ready. */
export async function finishIndex(file: DocumentFile, engine: Engine, name?: string): Promise<Manifest> {
  const { pageCount, locked, warnings } = await file.open()
  // Another process may have deleted the document since its features were cached.
  evictDocument(file.id, engine)
  const index = await loadSearchIndex(file, engine)
  const unreadablePages = index.pages.flatMap((page, pageIndex) => (page.unreadable ? [pageIndex + 1] : []))
  if (unreadablePages.length === pageCount) {
    throw new PinpageError('damaged_file', `No page could be read: ${index.pages[0]!.unreadable}.`)
  }
  const illegiblePages = await findIllegiblePages(file, index, engine)
  const previous = await readManifestState(file.id, engine)
  if (previous.formatError) throw previous.formatError
  if (previous.isDeleted) throw createDocumentNotFoundError()
  const manifest: Manifest = {
    format: FORMAT_VERSION,
    id: file.id,
    // A document that is reindexed under a new fingerprint keeps its name.
    name: name ?? previous.manifest?.name,
    indexedAt: new Date().toISOString(),
    pageCount,
    locked,
    unreadablePages,
    illegiblePages,
    otherLanguage: await detectOtherLanguage(sampleText(index)),
    warnings: uniq([
      ...warnings,
      ...(index.pages.some((page) => page.hasAttachments) ? [UNREAD_CONTENT_WARNINGS.attachments] : []),
      ...formatUnreadableWarnings(unreadablePages, index),
      ...formatIllegibleWarnings(illegiblePages),
    ]),
    recipe: await getSearchFingerprint(engine),
  }
  if (!locked) await recordAddition(file.id, engine)
  await putInDocument(file.id, getManifestKey(engine.tenant, file.id), encodeJson(manifest), engine)
  if (locked) await deletePlaintext(file.id, engine)
  if (previous.manifest && previous.manifest.recipe !== manifest.recipe) await deleteRetiredFeatures(file, engine)
  return manifest
}

/** Deletes the pages and search indexes of other fingerprints than this engine's. */
async function deleteRetiredFeatures(file: DocumentFile, engine: Engine): Promise<void> {
  const prefix = getFeaturesPrefix(engine.tenant, file.id, await file.getKey())
  const current = [await getPagesFingerprint(engine), await getSearchFingerprint(engine)]
  await deleteByPrefix(prefix, engine.store, (key) => {
    const fingerprint = key.slice(prefix.length, key.lastIndexOf('/'))
    return /^(pages|search)-/.test(fingerprint) && !current.includes(fingerprint)
  })
}

/** The manifest, if the document is indexed with this engine's models and settings. */
export async function readCurrentManifest(id: string, engine: Engine): Promise<Manifest | undefined> {
  const [manifest, fingerprint] = await Promise.all([readManifest(id, engine), getSearchFingerprint(engine)])
  return manifest?.recipe === fingerprint ? manifest : undefined
}

/**
 * Undefined if the document isn't indexed yet, or was indexed under another fingerprint.
 * `bytes` replace a stored source that is damaged or missing.
 */
export async function findDocument(
  id: string,
  engine: Engine,
  password?: string,
  bytes?: Uint8Array,
): Promise<IndexedDocument | undefined> {
  const [manifest, fingerprint] = await Promise.all([readManifest(id, engine), getSearchFingerprint(engine)])
  if (manifest?.locked) await deletePlaintext(id, engine)
  if (manifest?.recipe !== fingerprint) return undefined
  if (bytes) await repairSource(id, bytes, engine)
  if (!manifest.locked) return { manifest, bytes }
  // The file is opened on every use, since only it can verify the password.
  await using file = createDocumentFile(id, engine, { password, bytes })
  return { manifest, password, key: await file.open().then(file.getKey), bytes }
}

/** Reindexes the document from its source if necessary. Undefined if it has been deleted. */
export async function reopenDocument(id: string, engine: Engine): Promise<IndexedDocument | undefined> {
  const current = await findDocument(id, engine)
  if (current || (await readManifestState(id, engine)).isDeleted || !(await hasSource(id, engine))) return current
  await using file = createDocumentFile(id, engine)
  return { manifest: await finishIndex(file, engine) }
}

function sampleText({ passages }: SearchIndex): string {
  const step = Math.ceil(passages.length / LANGUAGE_SAMPLE_PASSAGES)
  const sampled = passages.filter((_, index) => index % step === 0)
  return sampled.map(({ text }) => text.slice(0, LANGUAGE_SAMPLE_CHARACTERS / sampled.length)).join(' ')
}

function formatUnreadableWarnings(unreadable: readonly number[], { pages }: SearchIndex): string[] {
  if (unreadable.length === 0) return []
  const noun = unreadable.length === 1 ? 'Page' : 'Pages'
  return [`${noun} ${formatPageRanges(unreadable)} couldn't be read: ${pages[unreadable[0]! - 1]!.unreadable}.`]
}

function formatIllegibleWarnings(illegible: readonly number[]): string[] {
  if (illegible.length === 0) return []
  const pages = `${illegible.length === 1 ? 'page' : 'pages'} ${formatPageRanges(illegible)}`
  return [`OCR could make out little of ${pages}. The writing may be faint, by hand or in another script.`]
}
