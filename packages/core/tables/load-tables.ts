import { sha256Hex } from '../bytes.ts'
import type { Engine } from '../engine.ts'
import { PinpageError } from '../errors.ts'
import { createDocumentFile, type DocumentFile, type FileAccess } from '../indexing/document-file.ts'
import { getPagesFingerprint } from '../indexing/fingerprints.ts'
import { checkFileSize, findDocument, type IndexedDocument } from '../indexing/index-document.ts'
import { countParts, getPartPageNumbers, loadPagePart } from '../indexing/page-parts.ts'
import { createFingerprint, loadOrComputeFeature } from '../storage/features.ts'
import { readManifest } from '../storage/manifest.ts'
import { packPage, unpackPage } from '../storage/packed-page.ts'
import { joinPageTables } from './join-pages.ts'
import { findPageTables, type PageTable } from './page-tables.ts'
import type { Table } from './table.ts'

// Increment it when the same page would give different tables.
const TABLES_VERSION = 4

/** A document's tables. Each part is computed from the stored pages on first use, and stored as a feature. */
export async function loadTables(document: IndexedDocument, engine: Engine, signal?: AbortSignal): Promise<Table[]> {
  const { id, pageCount } = document.manifest
  await using file = createDocumentFile(id, engine, { ...document, pageCount })
  const fingerprint = await createFingerprint('tables', TABLES_VERSION, await getPagesFingerprint(engine))
  const parts: PageTable[][] = []
  for (let part = 0; part < countParts(pageCount); part++) {
    signal?.throwIfAborted()
    parts.push(
      await loadOrComputeFeature({ file, fingerprint, name: `part-${part}` }, engine, () =>
        findPartTables(file, part, engine),
      ),
    )
  }
  return joinPageTables(parts.flat())
}

/**
 * The tables of a file. One that isn't indexed is only parsed: it needs no model, and nothing is stored.
 * The result equals that of `loadTables`.
 */
export async function extractTables(
  bytes: Uint8Array,
  engine: Engine,
  { password, signal }: Pick<FileAccess, 'password' | 'signal'> = {},
): Promise<Table[]> {
  signal?.throwIfAborted()
  checkFileSize(bytes.length)
  const id = await sha256Hex(bytes)
  const indexed = (await readManifest(id, engine)) && (await findDocument(id, engine, password, bytes))
  if (indexed) return loadTables(indexed, engine, signal)
  await using file = createDocumentFile(id, engine, { password, bytes })
  const { pageCount, readPage } = await file.open()
  const parts: PageTable[][] = []
  let readCount = 0
  const failures: string[] = []
  for (let part = 0; part < countParts(pageCount); part++) {
    const loading = getPartPageNumbers(part, pageCount).map(async (pageNumber) => {
      // Packing rounds the boxes as storing does.
      const page = unpackPage(packPage(await readPage(pageNumber)))
      signal?.throwIfAborted()
      if (page.unreadable) failures.push(page.unreadable)
      engine.onProgress?.({ task: 'Reading tables', done: ++readCount, total: pageCount, unit: 'pages' })
      return findPageTables(page, pageNumber)
    })
    parts.push(...(await Promise.all(loading)))
  }
  if (failures.length === pageCount) throw new PinpageError('damaged_file', `No page could be read: ${failures[0]}.`)
  return joinPageTables(parts.flat())
}

async function findPartTables(file: DocumentFile, part: number, engine: Engine): Promise<PageTable[]> {
  const { pages } = await loadPagePart(file, part, engine)
  const pageNumbers = getPartPageNumbers(part, await file.pageCount())
  return pages.flatMap((page, index) => findPageTables(page, pageNumbers[index]!))
}
