// The windows on which fit_scorer.py measures page accuracy: one from each of a question's best pages.

import { basename, join } from 'node:path'
import { collectExamples, type TrainingContext } from '../../packages/training/train/training-context.ts'
import { type DataDirectories, sampleEvenly } from '../experiments/corpus.ts'
import { loadSplit } from '../experiments/splits.ts'
import { listRequests } from './list-requests.ts'
import { openStateWriter } from './state-writer.ts'
import { prepareWindows, writeJsonLines } from './write-examples.ts'

const QUESTION_COUNT = 60
const PAGE_COUNT = 3

export async function writePageProbes(
  directory: string,
  context: TrainingContext,
  directories: DataDirectories,
): Promise<void> {
  const sets = await Promise.all(
    ['labels/everyday', 'labels/contracts'].map((name) => loadSplit(name, 'heads', directories)),
  )
  const questions = await collectExamples(
    'Selecting questions',
    sets.flat(),
    context,
    async ({ selectedPages }, question) =>
      question.answerable && selectedPages.length >= PAGE_COUNT ? [question] : [],
  )
  await using writer = await openStateWriter(directory)
  const probes = await collectExamples(
    'Encoding pages',
    sampleEvenly(questions, QUESTION_COUNT),
    context,
    async (documents, { id, question, pages, files }) => {
      const options = await prepareWindows(question, documents, context.engine)
      const rows = []
      for (const page of options.retrieval.pages.slice(0, PAGE_COUNT)) {
        const retrieval = { ...options.retrieval, hits: options.retrieval.hits.filter((hit) => hit.page === page) }
        for (const request of await listRequests({ ...options, retrieval }, 1)) {
          await writer.writeStates(request)
          rows.push({ ...request, id, document: basename(files[0]!), isCorrect: pages.includes(page) })
        }
      }
      return rows
    },
  )
  await writeJsonLines(join(directory, 't5-page-probes.jsonl'), probes)
}
