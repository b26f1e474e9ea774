import type { FusionOutput, HeadSet, Heads } from '../../core/ports/heads.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { createLearner } from '../fitting/learner.ts'
import { createFilledTensor, type Tensors, toWeights } from '../fitting/tensors.ts'
import { alignFeatures } from './align-features.ts'
import type { DecodedHead } from './decode-head.ts'
import { exportHead } from './export.ts'
import { createFusionSample, DROPOUTS, type FusionExample, type FusionOptions, getTargets } from './fit-fusion.ts'
import { createFusionTask, type FusionSample } from './fusion-task.ts'
import { createNetwork, WIDTHS } from './networks.ts'
import { createTuningHyperparameters, type Tuner } from './tuner.ts'

const HYPERPARAMETERS = createTuningHyperparameters(0.001)
/** With a lower share of unanswerable examples, the head would learn never to refuse. */
const MIN_UNANSWERABLE_SHARE = 0.2

/** Each example must have a candidate and its vectors. The trunk is kept if `current` has one, and added if `vectors` is true. */
export async function createFusionTuner(
  allExamples: readonly FusionExample[],
  current: DecodedHead & { heads: Heads },
  { names, set, vectors = false, seed = 0 }: Pick<FusionOptions, 'names' | 'vectors' | 'seed'> & { set: HeadSet },
): Promise<Tuner<FusionExample>> {
  const { scaling, members, temperature, pageWidth } = alignFeatures(
    current,
    names,
    allExamples.map(({ evidence }) => evidence),
  )
  const hasTrunk = vectors || pageWidth !== undefined
  const widths = { question: allExamples[0]!.question!.length, pages: allExamples[0]!.pages!.width }
  // A `text` head that serves the `sight` set receives zero vectors, which is equivalent to zero weights.
  const overrides: Tensors =
    pageWidth === undefined || pageWidth === widths.pages
      ? {}
      : { 'image_proj.weight': createFilledTensor([WIDTHS.narrowTrunk, widths.pages]) }

  const fuse = (heads: Heads, { evidence, question, pages }: FusionExample): Promise<FusionOutput> =>
    heads.fuse({ set, names, evidence, question: question!, pages: pages! })
  const unanswerableCount = allExamples.filter(({ answerable }) => !answerable).length
  const preservesAbsent = unanswerableCount < MIN_UNANSWERABLE_SHARE * allExamples.length
  const samples = new Map<FusionExample, FusionSample[]>()
  for (const example of allExamples) {
    const sample = createFusionSample(example, scaling, hasTrunk)
    const isSoftened = preservesAbsent && example.answerable
    samples.set(example, isSoftened ? softenTargets(sample, (await fuse(current.heads, example)).absent) : [sample])
  }
  const allSamples = [...samples.values()].flat()
  const learner = createLearner(createFusionTask(allSamples, DROPOUTS, temperature), HYPERPARAMETERS, allSamples.length)

  return {
    tune(examples) {
      const random = createSeededRandom(seed)
      const training = examples.flatMap((example) => samples.get(example)!)
      return exportHead({
        members: members.map((member) =>
          toWeights(learner.fit({ training, heldOut: [], pretrained: { ...member, ...overrides } }, random).parameters),
        ),
        temperature,
        features: { names, scaling },
        widths: hasTrunk ? widths : {},
        network: createNetwork('fusion', hasTrunk),
      })
    },
    async predict(heads, example) {
      const { candidates, absent, missed } = await fuse(heads, example)
      return { probabilities: [...candidates, absent, missed], targets: getTargets(example) }
    },
  }
}

/** Splits a sample's weight so that its loss is lowest when the class `absent` has `absentProbability`. */
function softenTargets(sample: FusionSample, absentProbability: number): FusionSample[] {
  const absentTargets = sample.targets.map((_, index, { length }) => index === length - 2)
  return [
    { ...sample, weight: sample.weight * (1 - absentProbability) },
    { ...sample, weight: sample.weight * absentProbability, targets: absentTargets },
  ]
}
