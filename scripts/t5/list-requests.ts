import { range } from 'es-toolkit'
import { selectWindow, type WindowOptions } from '../../packages/core/ask/readers/generative/select-window.ts'
import { createCacheKey } from '../../packages/training/train/encoder-cache.ts'

export type Request = { key: string; question: string; words: string[] }

/** The inputs that the generative readers send for the first `windowCount` windows. */
export async function listRequests(options: WindowOptions, windowCount: number): Promise<Request[]> {
  const requests: Request[] = []
  for (const index of range(windowCount)) {
    const window = await selectWindow(index, options)
    const input = window && { question: options.query.originalText, words: window.words }
    if (input) requests.push({ key: createCacheKey(input), ...input })
  }
  return requests
}
