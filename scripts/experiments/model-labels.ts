// The model-labelled questions in labels/, which name their documents by SHA-256.

import { glob, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { memoize } from 'es-toolkit'
import { sha256Hex } from '../../packages/core/bytes.ts'
import type { LabelledQuestion, Labels } from '../../packages/training/datasets/question.ts'

export type EvidenceLabels = Labels & {
  /** The words where the answer starts or, for a yes or a no, those that decide it. */
  evidence?: string
  /** For a calculation. */
  expression?: string
}

export type LabelRecord = Partial<EvidenceLabels> & { question: string }

const MIN_PHRASE_WORDS = 7

export async function readJsonLines<Item>(path: string | URL): Promise<Item[]> {
  return parseJsonLines(await readFile(path, 'utf8'))
}

export function parseJsonLines<Item>(text: string): Item[] {
  return text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []))
}

export function completeLabels(record: LabelRecord): EvidenceLabels & { question: string } {
  return { answerable: true, answers: [], pages: [], ...record }
}

export async function loadModelLabels(name: string, corpus: string): Promise<(LabelledQuestion & EvidenceLabels)[]> {
  const paths = await hashDocuments(corpus)
  const records = await readJsonLines<LabelRecord & { sha256: string }>(
    new URL(`labels/${name}.jsonl`, import.meta.url),
  )
  return records.map(({ sha256, ...record }, index) => ({
    // A label of several words has arbitrary ends.
    ...((record.answers?.[0]?.split(' ').length ?? 0) >= MIN_PHRASE_WORDS && { kind: 'phrase' as const }),
    ...completeLabels(record),
    id: `labels/${name}-${index + 1}`,
    files: [paths.get(sha256)!],
  }))
}

const hashDocuments = memoize(async (corpus: string): Promise<Map<string, string>> => {
  const paths = new Map<string, string>()
  for await (const path of glob(join(corpus, 'train/documents/*/*')))
    paths.set(await sha256Hex(await readFile(path)), path)
  return paths
})
