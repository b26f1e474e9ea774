import { sumBy } from 'es-toolkit'
import type { Proposal } from '../../candidate.ts'
import { rankLists } from '../lists/rank-lists.ts'
import type { ReaderContext } from '../reader.ts'

const MAX_PROPOSALS = 2

/** Proposes the lengths of the printed lists that best match the query. */
export async function proposeItemCounts(context: ReaderContext): Promise<Proposal[]> {
  const { operationProbabilities, kindProbabilities } = context.query
  const listsByLength = Map.groupBy(await rankLists(context), ({ items }) => items.length)
  return Array.from(listsByLength.values(), (lists): Proposal => {
    const { items, text, features } = lists[0]!
    const probability = operationProbabilities.count * sumBy(lists, (list) => list.probability)
    const operands = items.map(({ page, span, below }) => ({ page, span, below }))
    return {
      ...operands[0]!,
      kind: 'computed',
      source: 'calculation',
      text: String(items.length),
      expression: `count(${text})`,
      operands,
      score: probability,
      features: {
        probability,
        logProbability: Math.log(probability),
        operationProbability: operationProbabilities.count,
        isCount: 1,
        countsItems: 1,
        recall: features.recall!,
        unweightedRecall: features.contextRecall!,
        minRowPrecision: features.labelPrecision!,
      },
      sharedFeatures: { calculation: probability * kindProbabilities.computed },
    }
  })
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_PROPOSALS)
}
