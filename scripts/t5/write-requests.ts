// The T5 reader's inputs for the heads' questions, which fit.py answers on the GPU.

import { join } from 'node:path'
import { uniqBy } from 'es-toolkit'
import { STAGE_COSTS } from '../../packages/core/ask/readers/reader.ts'
import { collectExamples, type TrainingContext } from '../../packages/training/train/training-context.ts'
import type { DataDirectories } from '../experiments/corpus.ts'
import { loadFusionQuestions } from '../experiments/shipped.ts'
import { listRequests } from './list-requests.ts'
import { prepareWindows, writeJsonLines } from './write-examples.ts'

export async function writeT5Requests(
  directory: string,
  context: TrainingContext,
  directories: DataDirectories,
): Promise<void> {
  const questions = await loadFusionQuestions(context, directories)
  const requests = await collectExamples('T5 requests', questions, context, async (documents, { question }) =>
    listRequests(await prepareWindows(question, documents, context.engine), STAGE_COSTS.windows.length),
  )
  await writeJsonLines(
    join(directory, 't5-requests.jsonl'),
    uniqBy(requests, ({ key }) => key),
  )
}
