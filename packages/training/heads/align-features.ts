import { mapValues } from 'es-toolkit'
import type { Matrix } from '../../core/matrix.ts'
import { createFilledTensor, type Tensor } from '../fitting/tensors.ts'
import { createUntunableHeadError, type DecodedHead } from './decode-head.ts'
import { computeScaling } from './scaling.ts'

/** The weights that have a column for each feature. */
const INPUT_WEIGHTS = ['hidden.weight', 'direct.weight', 'evidence.weight']

/**
 * Returns an equivalent head over the features `names`. A feature that `head` lacks, or that was constant when it was
 * fitted, gets zero weights and its scaling from `matrices`.
 */
export function alignFeatures(head: DecodedHead, names: readonly string[], matrices: readonly Matrix[]): DecodedHead {
  const unknownName = head.names.find((name) => !names.includes(name))
  if (unknownName !== undefined) {
    throw createUntunableHeadError(head.file, `it was fitted on the feature "${unknownName}", which this version lacks`)
  }
  const sourceColumns = names.map((name) => {
    const column = head.names.indexOf(name)
    return head.scaling.factor[column] ? column : undefined
  })
  const scaling = mapValues(computeScaling(matrices, names), (values, statistic) =>
    values.map((value, column) => head.scaling[statistic][sourceColumns[column] ?? -1] ?? value),
  )
  const alignColumns = ({ values, shape: [rowCount, width] }: Tensor): Tensor => {
    const aligned = createFilledTensor([rowCount!, names.length])
    for (let row = 0; row < rowCount!; row++) {
      const rowValues = sourceColumns.map((column) => (column === undefined ? 0 : values[row * width! + column]!))
      aligned.values.set(rowValues, row * names.length)
    }
    return aligned
  }
  const members = head.members.map((member) =>
    mapValues(member, (tensor, name) => (INPUT_WEIGHTS.includes(name) ? alignColumns(tensor) : tensor)),
  )
  return { ...head, names, scaling, members }
}
