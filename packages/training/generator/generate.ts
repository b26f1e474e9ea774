import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { OnProgress } from '../../core/progress.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { composeDocument } from './compose.ts'
import { toPdf } from './pdf.ts'
import { simulateScan } from './scan.ts'

export type GenerateOptions = {
  directory: string
  count: number
  seed: number
  /** The fraction of the documents that are written as scans, with an image for each page. */
  scanShare: number
  /** Renders each page of `pdf` as an image whose longer side is `longestEdge` pixels. */
  render(pdf: Uint8Array, longestEdge: number): Promise<Uint8Array[]>
  onProgress?: OnProgress
}

/** Writes documents, and then their labelled questions. Returns the path of the question file. */
export async function generateDocuments(options: GenerateOptions): Promise<string> {
  const { directory, count, seed, scanShare, render, onProgress } = options
  await mkdir(join(directory, 'documents'), { recursive: true })
  const lines: string[] = []
  for (let index = 0; index < count; index++) {
    const { kind, sheet, questions } = composeDocument(seed, index)
    const name = `${kind}-${seed}-${index + 1}`
    const pdf = await toPdf(sheet)
    const isScan = Math.floor((index + 1) * scanShare) > Math.floor(index * scanShare)
    const scanned = isScan
      ? await simulateScan((longestEdge) => render(pdf, longestEdge), createSeededRandom(seed, index, 'scan'))
      : undefined
    const files = scanned?.images.map(
      (_, pageIndex) => `documents/${name}-page-${pageIndex + 1}.${scanned.extension}`,
    ) ?? [`documents/${name}.pdf`]
    await Promise.all(
      files.map((file, pageIndex) => writeFile(join(directory, file), scanned?.images[pageIndex] ?? pdf)),
    )
    for (const [questionIndex, question] of questions.entries()) {
      lines.push(`${JSON.stringify({ id: `${name}-${questionIndex + 1}`, files, ...question, kind, scan: isScan })}\n`)
    }
    onProgress?.({ task: 'Generating documents', done: index + 1, total: count, unit: 'steps' })
  }
  const path = join(directory, 'generated.jsonl')
  await writeFile(path, lines.join(''))
  return path
}
