import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { median, sumBy } from 'es-toolkit'
import type { Mode } from '../../packages/core/modes.ts'
import type { Question } from '../../packages/training/datasets/question.ts'
import { readLabelledQuestions } from '../../packages/training/datasets/read-questions.ts'
import { groupByDocument, sampleEvenly, takeFirstDocuments } from '../experiments/corpus.ts'
import { type CommandResult, createTemporaryDirectory, PINPAGE, printRatios, runCommand } from './measure.ts'

type Line = { askMs: number; indexMs: number }

/** All the questions on the first `documentCount` documents of a file. */
export async function readQuestionSubset(path: string, documentCount: number): Promise<Question[]> {
  return takeFirstDocuments(await readLabelledQuestions(path), documentCount)
}

/** All the questions on `documentCount` evenly spaced PDFs of a file. The peers read no office format. */
export async function readQuestionSample(path: string, documentCount: number): Promise<Question[]> {
  const questions = (await readLabelledQuestions(path)).filter(({ files }) => files[0]!.endsWith('.pdf'))
  return sampleEvenly(groupByDocument(questions), documentCount).flat()
}

/**
 * Runs the same questions through a peer and then `pinpage batch`, each with nothing cached. With `repeatWarm`, both
 * then run again with warm caches.
 */
export async function compareWithPeer(
  title: string,
  questions: readonly Question[],
  peer: readonly string[],
  { mode, repeatWarm = false }: { mode: Mode; repeatWarm?: boolean },
): Promise<void> {
  await using directory = await createTemporaryDirectory()
  const path = join(directory.path, 'questions.jsonl')
  await writeFile(
    path,
    questions.map((question) => `${JSON.stringify(question)}\n`),
  )
  for (const state of repeatWarm ? ['cold', 'warm'] : ['cold']) {
    const peerResult = await runCommand([...peer, path], { PEER_CACHE: join(directory.path, 'peer') })
    const pinpageResult = await runCommand([...PINPAGE, 'batch', path, '--mode', mode], {
      PINPAGE_STORE: join(directory.path, 'store'),
    })
    printRatios(
      `${title}, ${state}: ${questions.length} questions`,
      summariseRun(peerResult),
      summariseRun(pinpageResult),
    )
  }
}

function summariseRun({ stdout, wallMs, peakMb }: CommandResult): Record<string, number> {
  const lines: Line[] = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  return {
    'median question, ms': median(lines.map(({ askMs }) => askMs)),
    'indexing, ms': sumBy(lines, ({ indexMs }) => indexMs),
    'whole run, ms': wallMs,
    'peak memory, MB': peakMb,
  }
}
