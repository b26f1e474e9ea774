import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import { getRowCount, type Matrix } from '../../core/matrix.ts'
import type { ModelContext } from '../files/built.ts'
import { createFloatTensor, getFloats, openSession, runSession } from '../graph/session.ts'
import { getScorerFileName } from './design.ts'

export type Scorer = {
  /** About 0.9 for a page that holds the answer and 0.1 for another, from an encoder's last hidden state. */
  score(states: Matrix): Promise<number>
  close(): Promise<void>
}

const SCORER_FILE = getScorerFileName('pix2struct')

/** Opens the user's scorer over Pix2Struct, if any, and otherwise the paper's. */
export async function openScorer(context: ModelContext): Promise<Scorer> {
  const bytes =
    (await readUserScorer(context.settings.heads)) ??
    (await (await import('./paper-checkpoint.ts')).loadPaperScorer(context))
  const session = await openSession(bytes, context.settings)
  return {
    async score(states) {
      const feeds = { states: createFloatTensor(states.values, [1, getRowCount(states), states.width]) }
      return getFloats((await runSession(session, feeds)).score)[0]!
    },
    close: () => session.release(),
  }
}

async function readUserScorer(directory: string | undefined): Promise<Uint8Array | undefined> {
  if (!directory) return undefined
  const files = await readdir(directory).catch((cause): never => {
    throw new PinpageError('invalid_setting', `The heads directory can't be read: ${getErrorMessage(cause)}.`, {
      cause,
    })
  })
  return files.includes(SCORER_FILE) ? readFile(join(directory, SCORER_FILE)) : undefined
}
