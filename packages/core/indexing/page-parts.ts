import { range } from 'es-toolkit'
import { concatBytes } from '../bytes.ts'
import type { Engine } from '../engine.ts'
import type { Page } from '../page.ts'
import type { ByteRange } from '../ports/store.ts'
import { putInDocument } from '../storage/documents.ts'
import { getFeatureKey, loadCached } from '../storage/features.ts'
import { type PackedPage, packPage, unpackPage } from '../storage/packed-page.ts'
import { decodeFeatureRecord, encodeFeatureRecord, splitRecords } from '../storage/record.ts'
import type { DocumentFile } from './document-file.ts'
import { getPagesFingerprint } from './fingerprints.ts'

/** A part is the unit of work and of storage. An interrupted run loses at most one part per worker. */
export const PAGES_PER_PART = 32

export function countParts(pageCount: number): number {
  return Math.ceil(pageCount / PAGES_PER_PART)
}

/** The page numbers in a part. Parts are counted from 0. */
export function getPartPageNumbers(part: number, pageCount: number): number[] {
  return range(part * PAGES_PER_PART + 1, Math.min((part + 1) * PAGES_PER_PART, pageCount) + 1)
}

export type PagePart = { pages: Page[]; ranges: ByteRange[] }

/** A part's pages and their byte ranges in its object. Pages that aren't stored are read from the file. */
export async function loadPagePart(
  file: DocumentFile,
  part: number,
  engine: Engine,
  onPage?: () => void,
): Promise<PagePart> {
  const key = await getPartKey(file, part, engine)
  const documentKey = await file.getKey()
  const pageNumbers = getPartPageNumbers(part, await file.pageCount())
  const stored = splitRecords((await engine.store.get(key))?.bytes ?? new Uint8Array())
  const intact = await Promise.all(
    pageNumbers.map((_, index) => stored[index] && decodeFeatureRecord<PackedPage>(stored[index], documentKey)),
  )
  const packed = await Promise.all(
    pageNumbers.map(async (pageNumber, index) => {
      const page = intact[index] ?? packPage(await (await file.open()).readPage(pageNumber))
      onPage?.()
      return page
    }),
  )
  const records = intact.every(Boolean)
    ? stored
    : await Promise.all(packed.map((page) => encodeFeatureRecord(page, documentKey)))
  if (records !== stored) await putInDocument(file.id, key, concatBytes(records), engine)
  let end = 0
  const ranges = records.map(({ length }) => {
    end += length
    return { offset: end - length, length }
  })
  return { pages: packed.map(unpackPage), ranges }
}

/** Loads one page with a single range read. A corrupt record is recomputed from the file. */
export async function loadPage(file: DocumentFile, page: number, byteRange: ByteRange, engine: Engine): Promise<Page> {
  const part = Math.floor((page - 1) / PAGES_PER_PART)
  const key = await getPartKey(file, part, engine)
  return loadCached(`${key}#${page}`, engine, async () => {
    const stored = await engine.store.get(key, byteRange)
    const packed = stored && (await decodeFeatureRecord<PackedPage>(stored.bytes, await file.getKey()))
    const value = packed
      ? unpackPage(packed)
      : (await loadPagePart(file, part, engine)).pages[(page - 1) % PAGES_PER_PART]!
    // An unpacked page is several times the size of its record.
    return { value, size: byteRange.length * 6 }
  })
}

async function getPartKey(file: DocumentFile, part: number, engine: Engine): Promise<string> {
  return getFeatureKey({ file, fingerprint: await getPagesFingerprint(engine), name: `part-${part}` }, engine)
}
