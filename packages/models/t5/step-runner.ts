import { memoize } from 'es-toolkit'
import { computeLogSoftmax, type Decoder } from '../generate.ts'
import { createEmptyKvCaches, type HeadShape, renameKvCaches } from '../graph/cached-attention.ts'
import { createIdTensor, getFloats, type Tensors } from '../graph/session.ts'
import type { LoadedModel } from '../load.ts'
import { computeDecoderBuckets } from './position-buckets.ts'

const START_ID = 0
export const END_ID = 1

export type DecoderShape = HeadShape & { layerCount: number }

/** Returns the decoder graph's outputs after the tokens in `prefix`. */
export type StepRunner = (prefix: readonly number[]) => Promise<Tensors>

/** Runs a graph from `defineDecoderStep`, once for each distinct prefix. `encoderFeeds` are fed to every run. */
export function createStepRunner(
  model: Pick<LoadedModel<unknown, 'decoder'>, 'run' | 'float'>,
  shape: DecoderShape,
  encoderFeeds: Tensors,
): StepRunner {
  const runStep: StepRunner = memoize(
    async (prefix: readonly number[]) =>
      model.run('decoder', {
        ids: createIdTensor([prefix.at(-1) ?? START_ID]),
        buckets: createIdTensor(computeDecoderBuckets(prefix.length + 1)),
        ...encoderFeeds,
        ...(prefix.length > 0
          ? renameKvCaches(await runStep(prefix.slice(0, -1)), 'next', 'past')
          : createEmptyKvCaches('past', shape.layerCount, shape, model.float)),
      }),
    { getCacheKey: (prefix) => prefix.join() },
  )
  return runStep
}

export function createDecoder(runStep: StepRunner): Decoder {
  return async (prefix) => computeLogSoftmax(getFloats((await runStep(prefix)).logits))
}
