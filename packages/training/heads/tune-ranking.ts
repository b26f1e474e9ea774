import { softmax } from '../../core/matrix.ts'
import type { HeadSet } from '../../core/ports/heads.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { createLearner } from '../fitting/learner.ts'
import { toWeights } from '../fitting/tensors.ts'
import { alignFeatures } from './align-features.ts'
import type { DecodedHead } from './decode-head.ts'
import { exportHead } from './export.ts'
import { createRankingTask, type RankingExample, type RankingOptions } from './fit-ranking.ts'
import { createNetwork } from './networks.ts'
import { standardiseFeatures } from './scaling.ts'
import { createTuningHyperparameters, type Tuner } from './tuner.ts'

const HYPERPARAMETERS = createTuningHyperparameters(0.003)

/** Each example must have a correct passage and an incorrect one. */
export function createRankingTuner(
  allExamples: readonly RankingExample[],
  current: DecodedHead,
  { names, set, seed = 0 }: RankingOptions & { set: HeadSet },
): Tuner<RankingExample> {
  const { scaling, members, temperature } = alignFeatures(
    current,
    names,
    allExamples.map(({ features }) => features),
  )
  const learner = createLearner(createRankingTask(allExamples), HYPERPARAMETERS, allExamples.length)
  return {
    tune(examples) {
      const random = createSeededRandom(seed)
      const training = examples.map((example) => ({
        ...example,
        features: standardiseFeatures(example.features, scaling),
      }))
      return exportHead({
        members: members.map((pretrained) =>
          toWeights(learner.fit({ training, heldOut: [], pretrained }, random).parameters),
        ),
        temperature,
        features: { names, scaling },
        network: createNetwork('ranking'),
      })
    },
    predict: async (heads, { features, isCorrect }) => ({
      probabilities: softmax(await heads.rank({ set, features, names })),
      targets: isCorrect,
    }),
  }
}
