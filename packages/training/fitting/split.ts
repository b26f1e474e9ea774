import { PinpageError } from '../../core/errors.ts'
import type { Random } from '../datasets/random.ts'

export type Split<Example> = { training: Example[]; heldOut: Example[] }

export const MIN_FOLDS = 5

/** Each split holds out different documents: a fifth of them, or less where there are more than five splits. */
export function splitByDocument<Example extends { document: string }>(
  examples: readonly Example[],
  splitCount: number,
  random: Random,
): Split<Example>[] {
  const documents = random.shuffle([...new Set(examples.map(({ document }) => document))].sort())
  if (documents.length < 2) {
    throw new PinpageError(
      'invalid_request',
      'Fitting needs usable questions on two documents or more, to hold one out.',
    )
  }
  const foldCount = Math.min(Math.max(splitCount, MIN_FOLDS), documents.length)
  const foldByDocument = new Map(documents.map((document, index) => [document, index % foldCount]))
  return Array.from({ length: splitCount }, (_, index) => ({
    training: examples.filter(({ document }) => foldByDocument.get(document) !== index % foldCount),
    heldOut: examples.filter(({ document }) => foldByDocument.get(document) === index % foldCount),
  }))
}
