import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeFile as writeFileAtomic } from 'atomically'
import type { Matrix } from '../../core/matrix.ts'
import { decodeFloat16, toFloat16 } from '../../models/graph/float16.ts'
import type { Models } from '../../models/models.ts'
import type { StateLoader } from '../scorer/fit-scorer.ts'
import { createCacheKey, type GetFingerprint } from './encoder-cache.ts'

export type StateCache = {
  getTextStates(input: { question: string; words: string[] }): Promise<StateLoader>
  getPageStates(input: { question: string; image: Uint8Array }): Promise<StateLoader>
}

/** Caches the frozen encoders' hidden states, one file each: the width as a uint16, then the float16 values. */
export function createStateCache(
  models: Pick<Models, 'computeTextStates' | 'computePageStates'>,
  directory: string,
  getFingerprint: GetFingerprint,
): StateCache {
  async function getOrCompute(key: string, compute: () => Promise<Matrix>): Promise<StateLoader> {
    const path = join(directory, `${key}.states`)
    if (!existsSync(path)) {
      const { values, width } = await compute()
      await writeFileAtomic(
        path,
        Buffer.concat([Uint16Array.of(width), toFloat16(values)].map(({ buffer }) => Buffer.from(buffer))),
      )
    }
    return () => {
      const halfWords = new Uint16Array(new Uint8Array(readFileSync(path)).buffer)
      return { width: halfWords[0]!, values: decodeFloat16(halfWords.buffer, 2) }
    }
  }
  return {
    getTextStates: (input) =>
      getOrCompute(createCacheKey(getFingerprint('reader'), input), () => models.computeTextStates(input)),
    getPageStates: (input) =>
      getOrCompute(createCacheKey(getFingerprint('pix2struct'), input), () => models.computePageStates(input)),
  }
}
