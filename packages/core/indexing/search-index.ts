import { range } from 'es-toolkit'
import pLimit from 'p-limit'
import type { Engine } from '../engine.ts'
import type { Matrix } from '../matrix.ts'
import { TEXT_VECTOR_WIDTH } from '../ports/encoders.ts'
import type { ByteRange } from '../ports/store.ts'
import { loadOrComputeFeature } from '../storage/features.ts'
import { findPageLabels } from '../text/page-labels.ts'
import type { DocumentFile } from './document-file.ts'
import { getSearchFingerprint } from './fingerprints.ts'
import { countParts, getPartPageNumbers, loadPagePart } from './page-parts.ts'
import { getEmbeddingText, type Passage, splitPassages } from './passages.ts'
import { buildPostings, type Postings } from './postings.ts'

export type PageSummary = ByteRange & {
  wordCount: number
  imageShare: number
  unreadable?: string
  hasAttachments?: true
  /** The numbers in its margins, one of which may be its printed page number. */
  labels?: string[]
}

type SearchPart = {
  pages: PageSummary[]
  passages: Passage[]
  /** A row for each passage: its MiniLM vector times `VECTOR_SCALE`. */
  vectors: Int8Array
}

/** Everything that retrieval needs for a document, in one object. */
export type SearchIndex = SearchPart & {
  postings: Postings
  /** For another language, these replace `vectors` in searches. The heads still receive `vectors`. */
  searchVectors?: Int8Array
}

/** MiniLM's components stay within about 0.3 of zero, so this nearly fills eight bits. */
export const VECTOR_SCALE = 400

// One part is parsed while another is encoded.
const PART_CONCURRENCY = 2

/** Indexes `part` unless it is stored. Any number of workers can index parts in any order. */
export async function indexPart(
  file: DocumentFile,
  part: number,
  engine: Engine,
  onPage?: () => void,
): Promise<SearchPart> {
  return loadOrComputeFeature(
    { file, fingerprint: await getSearchFingerprint(engine), name: `part-${part}` },
    engine,
    async () => {
      const { pages, ranges } = await loadPagePart(file, part, engine, onPage)
      const pageNumbers = getPartPageNumbers(part, await file.pageCount())
      const passages = pages.flatMap((page, index) => splitPassages(page, pageNumbers[index]!))
      return {
        pages: pages.map(({ words, imageShare, unreadable, hasAttachments }, index) => ({
          ...ranges[index]!,
          wordCount: words.length,
          imageShare,
          unreadable,
          ...(hasAttachments && { hasAttachments }),
          labels: findPageLabels(pages[index]!),
        })),
        passages,
        vectors: await embedPassages(passages, engine, file.signal),
      }
    },
  )
}

/** Loads the search index, or builds it from the stored parts and indexes the missing ones. */
export async function loadSearchIndex(file: DocumentFile, engine: Engine): Promise<SearchIndex> {
  return loadOrComputeFeature(
    { file, fingerprint: await getSearchFingerprint(engine), name: 'index' },
    engine,
    async () => {
      const parts = await indexAllParts(file, engine)
      const passages = parts.flatMap((part) => part.passages)
      const vectors = new Int8Array(passages.length * TEXT_VECTOR_WIDTH)
      parts.reduce((index, part) => {
        vectors.set(part.vectors, index)
        return index + part.vectors.length
      }, 0)
      const postings = buildPostings(passages.map((passage) => passage.text))
      return { pages: parts.flatMap((part) => part.pages), passages, vectors, postings }
    },
  )
}

async function indexAllParts(file: DocumentFile, engine: Engine): Promise<SearchPart[]> {
  const total = await file.pageCount()
  const done = range(countParts(total)).map(() => 0)
  const reportProgress = (part: number, pages: number): void => {
    done[part] = pages
    engine.onProgress?.({ task: 'Indexing', done: done.reduce((a, b) => a + b), total, unit: 'pages' })
  }
  const limit = pLimit(PART_CONCURRENCY)
  let failure: { error: unknown } | undefined
  // After an error no part starts, and those in progress finish before the file is closed.
  const parts = await limit.map(range(done.length), async (part) => {
    if (failure) return []
    try {
      file.signal?.throwIfAborted()
      const indexed = await indexPart(file, part, engine, () => reportProgress(part, done[part]! + 1))
      reportProgress(part, indexed.pages.length)
      return [indexed]
    } catch (error) {
      failure ??= { error }
      return []
    }
  })
  if (failure) throw failure.error
  return parts.flat()
}

async function embedPassages(
  passages: readonly Passage[],
  { encoders }: Engine,
  signal?: AbortSignal,
): Promise<Int8Array> {
  if (passages.length === 0) return new Int8Array()
  const texts = passages.map((passage) => getEmbeddingText(passage.text))
  return quantizeVectors(await encoders.embedTexts({ texts }, { signal }))
}

export function quantizeVectors({ values }: Matrix): Int8Array {
  return Int8Array.from(values, (value) => Math.max(-127, Math.min(127, Math.round(value * VECTOR_SCALE))))
}
