import { range } from 'es-toolkit'
import type { Engine } from '../../engine.ts'
import type { DocumentFile } from '../../indexing/document-file.ts'
import { cosine, createMatrix, getRow, type Matrix } from '../../matrix.ts'
import { PAGE_VECTOR_WIDTH } from '../../ports/encoders.ts'
import { createFingerprint, loadOrComputeFeature } from '../../storage/features.ts'
import type { AskContext } from '../context.ts'
import type { Query } from '../query/query.ts'

/** SigLIP's vector of each page and its cosine similarity to the query, with page 1 at index 0. */
export type PageEmbeddings = { vectors: Float32Array[]; similarities: number[] }

// Twice SigLIP's input size, which it scales down to a square.
const IMAGE_EDGE = 768

export async function getPageEmbeddings({ query, ...context }: AskContext & { query: Query }): Promise<PageEmbeddings> {
  const { engine, signal } = context
  const vectors = await getPageVectors(context)
  const queryVector = await engine.encoders.embedPageQuestion({ question: query.text }, { signal })
  return { vectors, similarities: vectors.map((vector) => cosine(vector, queryVector)) }
}

/** The vectors of a document set's pages, with page 1 at index 0. */
export async function getPageVectors({ documents, engine, signal }: AskContext): Promise<Float32Array[]> {
  const rows: Float32Array[] = []
  for (const { file, manifest } of documents.entries) {
    const vectors = await getDocumentVectors(file, manifest.unreadablePages, engine, signal)
    for (const index of range(manifest.pageCount)) rows.push(getRow(vectors, index))
  }
  return rows
}

/** The vectors of one document's pages, stored again as one object so that a question costs one read. */
export async function getDocumentVectors(
  file: DocumentFile,
  unreadablePages: readonly number[],
  engine: Engine,
  signal?: AbortSignal,
): Promise<Matrix> {
  const name = { file, fingerprint: await getSiglipFingerprint(engine), name: 'pages' }
  return loadOrComputeFeature(name, engine, async () => {
    const total = await file.pageCount()
    const rows: Float32Array[] = []
    for (const page of range(1, total + 1)) {
      rows.push(unreadablePages.includes(page) ? new Float32Array() : await getPageVector(file, page, engine, signal))
      engine.onProgress?.({ task: 'Encoding pages', done: page, total, unit: 'pages' })
    }
    return createMatrix(rows, PAGE_VECTOR_WIDTH)
  })
}

/** SigLIP's vector of one page, computed on first use and stored. */
export async function getPageVector(
  file: DocumentFile,
  page: number,
  engine: Engine,
  signal?: AbortSignal,
): Promise<Float32Array> {
  const name = { file, fingerprint: await getSiglipFingerprint(engine), name: `page-${page}` }
  return loadOrComputeFeature(name, engine, async () => {
    const image = await (await file.open()).render(page, { longestEdge: IMAGE_EDGE, format: 'jpeg', upright: true })
    return engine.encoders.embedPage({ image }, { signal })
  })
}

async function getSiglipFingerprint({ encoders }: Engine): Promise<string> {
  return createFingerprint('siglip', (await encoders.describe()).recipes.siglip, IMAGE_EDGE)
}
