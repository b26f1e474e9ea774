// The expensive readers run on a sample of the shipped heads' questions.

import { generativeReaders } from '../../packages/core/ask/readers/generative/reader.ts'
import { digitalImageReader } from '../../packages/core/ask/readers/image/reader.ts'
import { createSeededRandom } from '../../packages/training/datasets/random.ts'
import type { ReaderSelector } from '../../packages/training/train/examples.ts'
import { listRequests } from '../t5/list-requests.ts'

/** The fraction of the generative reader's questions on which the image of a page with a text layer may be read. */
const DIGITAL_IMAGE_SHARE = 0.25

/** The generative reader runs exactly where `t5Outputs` has its output. */
export function createReaderSelector(t5Outputs: ReadonlyMap<string, unknown>): ReaderSelector {
  return async (reader, context) => {
    const windowIndex = generativeReaders.indexOf(reader)
    if (windowIndex >= 0) {
      const request = (await listRequests(context, windowIndex + 1))[windowIndex]
      return request !== undefined && t5Outputs.has(request.key)
    }
    if (reader !== digitalImageReader) return undefined
    const isGenerated = context.proposals.some(({ source }) => source === 'pointer')
    const isSampled = createSeededRandom(reader.name, context.query.originalText).bernoulli(DIGITAL_IMAGE_SHARE)
    return isGenerated && isSampled ? undefined : false
  }
}
