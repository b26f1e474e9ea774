import { numpy as np } from '@jax-js/jax'
import { maxBy, range } from 'es-toolkit'
import { createMatrix, getRow, getRowCount, type Matrix } from '../../core/matrix.ts'
import type { Random } from '../datasets/random.ts'
import { initialiseParameters } from '../fitting/initialise-parameters.ts'
import { computeListwiseLoss, createArrayOps, MASKED_LOGIT } from '../fitting/layers.ts'
import type { Task } from '../fitting/learner.ts'
import { sampleDropoutMask } from '../fitting/noise.ts'
import { createFilledTensor, stackTensors, type Tensors } from '../fitting/tensors.ts'
import { applyFusionHead, applyNarrowTrunk, WIDTHS } from './networks.ts'

/** One question, preprocessed for fitting the fusion head. */
export type FusionSample = {
  document: string
  /** Standardised, a row for each candidate. */
  evidence: Matrix
  /** For each candidate, then `absent` and `missed`: whether that class is a target. */
  targets: boolean[]
  weight: number
  vectors?: Vectors
}

/** Candidates often share a page, and the trunk runs once for each page. */
type Vectors = { question: Float32Array; pages: Matrix; pageIndices: number[] }

/** Dropout rates for the hidden units, the input features, and the whole trunk output of a question. */
export type DropoutRates = { hidden: number; evidence: number; trunk: number }

const TRUNK_DROPOUT = 0.3

export function deduplicateVectors(question: Float32Array, pages: Matrix): Vectors {
  const distinct: Float32Array[] = []
  const pageIndices = range(getRowCount(pages)).map((row) => {
    const page = getRow(pages, row)
    const existingIndex = distinct.findIndex((other) => other.every((value, index) => value === page[index]))
    return existingIndex >= 0 ? existingIndex : distinct.push(page) - 1
  })
  return { question, pages: createMatrix(distinct, pages.width), pageIndices }
}

export function createFusionTask(
  allSamples: FusionSample[],
  dropouts: DropoutRates,
  temperature = 1,
): Task<FusionSample> {
  const [{ evidence, vectors }] = allSamples as [FusionSample]
  const getMaxCount = (count: (sample: FusionSample) => number): number => count(maxBy(allSamples, count)!)
  const rowCount = getMaxCount((sample) => getRowCount(sample.evidence))
  const pageRowCount = vectors ? getMaxCount((sample) => getRowCount(sample.vectors!.pages)) : 0

  const createClassMask = (samples: FusionSample[], isIncluded: (isTarget: boolean) => boolean): Tensors[string] => {
    const masks = samples.map(({ targets }) => {
      const mask = targets.map((isTarget) => (isIncluded(isTarget) ? 0 : MASKED_LOGIT))
      return mask.toSpliced(-2, 0, ...Array(rowCount + 2 - mask.length).fill(MASKED_LOGIT))
    })
    return stackTensors(masks, [rowCount + 2])
  }

  const createTrunkBatch = (batchExamples: Vectors[], random?: Random): Tensors => {
    const pageSelector = createFilledTensor([batchExamples.length, rowCount, pageRowCount])
    for (const [index, { pageIndices }] of batchExamples.entries()) {
      if (random?.bernoulli(dropouts.trunk)) continue
      for (const [row, page] of pageIndices.entries())
        pageSelector.values[(index * rowCount + row) * pageRowCount + page] = 1
    }
    return {
      pageSelector,
      question: stackTensors(
        batchExamples.map(({ question }) => question),
        [1, vectors!.question.length],
      ),
      pages: stackTensors(
        batchExamples.map(({ pages }) => pages.values),
        [pageRowCount, vectors!.pages.width],
      ),
      trunkMask: sampleDropoutMask([batchExamples.length, 1, 2 * WIDTHS.narrowTrunk], TRUNK_DROPOUT, random),
    }
  }

  return {
    initialiseParameters(random) {
      const tensors = initialiseParameters(
        (ops) =>
          applyFusionHead(
            ops,
            evidence.width,
            vectors && applyNarrowTrunk(ops, vectors.question.length, vectors.pages.width),
          ),
        random,
      )
      // The trunk's output layer starts at zero, so it learns only the residual of the features.
      for (const name of ['vectors.weight', 'vectors.bias']) tensors[name]?.values.fill(0)
      return tensors
    },
    createBatch: (samples, random) => ({
      evidence: stackTensors(
        samples.map((sample) => sample.evidence.values),
        [rowCount, evidence.width],
      ),
      padding: stackTensors(
        samples.map(({ targets }) => new Float32Array(targets.length - 2)),
        [1, rowCount],
        MASKED_LOGIT,
      ),
      validMask: createClassMask(samples, () => true),
      targetMask: createClassMask(samples, (isTarget) => isTarget),
      weights: stackTensors(
        samples.map(({ weight }) => [weight]),
        [],
      ),
      evidenceMask: sampleDropoutMask([samples.length, 1, evidence.width], dropouts.evidence, random),
      hiddenMask: sampleDropoutMask([samples.length, 1, WIDTHS.evidence], dropouts.hidden, random),
      ...(vectors &&
        createTrunkBatch(
          samples.map((sample) => sample.vectors!),
          random,
        )),
    }),
    forward(parameters, batch) {
      const ops = createArrayOps(parameters, batch)
      const trunk = vectors && np.matmul(batch.pageSelector!.ref, applyNarrowTrunk(ops, batch.question!, batch.pages!))
      const outputs = applyFusionHead(ops, batch.evidence!, trunk)
        .reshape([-1, rowCount + 2])
        .div(temperature)
      return {
        outputs,
        losses: computeListwiseLoss(outputs, batch.validMask!, batch.targetMask!).mul(batch.weights!.ref),
      }
    },
  }
}
