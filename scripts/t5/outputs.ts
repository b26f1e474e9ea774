// The T5 reader's outputs for the heads' questions, from adapters that were not fitted on them.

import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { gunzipSync } from 'node:zlib'
import type { Encoders, GeneratedAnswer } from '../../packages/core/ports/encoders.ts'
import { createCacheKey } from '../../packages/training/train/encoder-cache.ts'
import { parseJsonLines } from '../experiments/model-labels.ts'

type Output = {
  key: string
  value: Omit<GeneratedAnswer, 'starts' | 'ends'> & Record<'starts' | 'ends', number[]>
}

export async function loadT5Outputs(
  path: string | URL = new URL('t5-outputs.jsonl.gz', import.meta.url),
): Promise<Map<string, Output>> {
  if (!existsSync(path)) return new Map()
  const outputs = parseJsonLines<Output>(gunzipSync(await readFile(path)).toString())
  return new Map(outputs.map((output) => [output.key, output]))
}

/** `encoders`, with the T5 reader running only for the inputs that `outputs` lacks. */
export function withT5Outputs(encoders: Encoders, outputs: ReadonlyMap<string, Output>): Encoders {
  return {
    ...encoders,
    async generateAnswer(input, options) {
      const value = outputs.get(createCacheKey(input))?.value
      if (!value) return encoders.generateAnswer(input, options)
      return { ...value, starts: Float32Array.from(value.starts), ends: Float32Array.from(value.ends) }
    },
  }
}
