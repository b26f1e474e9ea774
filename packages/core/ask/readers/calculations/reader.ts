import { orderBy, pick, sumBy } from 'es-toolkit'
import { logSumExp } from '../../../matrix.ts'
import type { NumberedPage } from '../../../page.ts'
import type { Heads } from '../../../ports/heads.ts'
import type { Conventions } from '../../../values/conventions.ts'
import type { Proposal } from '../../candidate.ts'
import { qualifyFeatureNames } from '../../features.ts'
import { isKindPlausible, type KindPrediction, OPERATIONS, type Operation } from '../../query/question-kind.ts'
import { type Reader, STAGE_COSTS } from '../reader.ts'
import { computeMatchFeatures, computeYearFeatures, createCalculationInput } from './calculation-features.ts'
import { computePlan } from './compute-plan.ts'
import { proposeItemCounts } from './count-items.ts'
import { type CalculationPlan, enumerateCalculations } from './enumerate-calculations.ts'
import { type CalculationQuery, type MatchedQuery, matchOperands } from './match-operands.ts'
import { listOperands } from './operands.ts'

type CalculationContext = {
  query: CalculationQuery & KindPrediction
  /** `probability` is retrieval's, that the page has the answer. */
  pages: readonly { page: NumberedPage; conventions: Conventions; probability: number }[]
  heads: Heads
}
type PageMatch = { query: MatchedQuery; probability: number }
type ScoredPlan = CalculationPlan & { page: PageMatch; logit: number; probability: number }

const MIN_OPERATION_PROBABILITY = 0.04
// For a page that has none of the reranked passages.
const MIN_PAGE_PROBABILITY = 0.01
const MAX_COMPUTED_PLANS = 16
const MAX_PROPOSALS = 3
const MIN_PROBABILITY_RATIO = 0.05
const OPERAND_FEATURE_NAMES = ['recall', 'unweightedRecall', 'minRowPrecision', 'minOwnRecall', 'missingYears']

/** Proposes calculations on the pages' numbers and dates. The kind head picks the operation, and the calculation head its operands. */
export const calculationReader: Reader = {
  name: 'calculations',
  cost: STAGE_COSTS.text,
  sources: ['calculation'],
  featureNames: [
    ...qualifyFeatureNames(
      'calculation',
      'probability logProbability logit operationProbability isCount countsItems sameRow',
      ...OPERAND_FEATURE_NAMES,
    ),
    'best.calculation',
  ],
  isApplicable: ({ query }) => isKindPlausible(query, 'computed'),
  async proposeCandidates(context) {
    const { query, pages, documents, retrieval, engine } = context
    const calculations = await proposeCalculations({
      query,
      heads: engine.heads,
      pages: pages.map((page) => ({
        page,
        conventions: documents.getConventions(page.number),
        probability: sumBy(retrieval.passages, (passage) => (passage.page === page.number ? passage.probability : 0)),
      })),
    })
    const countProbability = query.kindProbabilities.computed * query.operationProbabilities.count
    return countProbability >= MIN_OPERATION_PROBABILITY
      ? [...calculations, ...(await proposeItemCounts(context))]
      : calculations
  },
}

/** The likeliest results, best first. */
export async function proposeCalculations(context: CalculationContext): Promise<Proposal[]> {
  const { query } = context
  const pages = context.pages.map(({ page, conventions, probability }) => ({
    query: matchOperands(listOperands(page, conventions), query),
    probability,
  }))
  const operations = OPERATIONS.filter((name) => query.operationProbabilities[name] >= MIN_OPERATION_PROBABILITY)
  const plans = await Array.fromAsync(operations, (operation) => scorePlans(operation, pages, context))
  const results = orderBy(plans.flat(), ['probability'], ['desc'])
    .slice(0, MAX_COMPUTED_PLANS)
    .flatMap((plan) => {
      const result = computePlan(plan)
      return result ? { ...result, plan } : []
    })
  // A value that is printed twice gives several plans with one result.
  const groups = Array.from(Map.groupBy(results, ({ text }) => text).values(), (group) => ({
    ...group[0]!,
    probability: sumBy(group, ({ plan }) => plan.probability),
  })).sort((a, b) => b.probability - a.probability)
  return groups
    .slice(0, MAX_PROPOSALS)
    .filter(({ probability }) => probability >= MIN_PROBABILITY_RATIO * groups[0]!.probability)
    .map(({ text, expression, probability, plan }): Proposal => {
      const operands = plan.operands.map(({ page, span }) => ({ page, span }))
      const operandFeatures = {
        ...computeMatchFeatures(plan.operands, plan.page.query),
        ...computeYearFeatures(plan.operands, plan.page.query),
      }
      return {
        ...operands[0]!,
        kind: 'computed',
        source: 'calculation',
        text,
        expression,
        operands,
        score: probability,
        features: {
          ...pick(operandFeatures, OPERAND_FEATURE_NAMES),
          probability,
          logProbability: Math.log(probability),
          logit: plan.logit,
          operationProbability: query.operationProbabilities[plan.operation],
          isCount: Number(plan.operation === 'count'),
          sameRow: Number(plan.operands.every(({ rowKey }) => rowKey === plan.operands[0]!.rowKey)),
        },
        sharedFeatures: { calculation: probability * query.kindProbabilities.computed },
      }
    })
}

/** The probabilities sum to that of the `operation`. The head scores one page, so the page's probability is its prior. */
async function scorePlans(
  operation: Operation,
  pages: readonly PageMatch[],
  { query, heads }: CalculationContext,
): Promise<ScoredPlan[]> {
  const pagePlans = await Array.fromAsync(pages, async (page) => {
    const plans = enumerateCalculations(operation, page.query)
    if (plans.length === 0) return []
    const logits = await heads.rankCalculations(createCalculationInput(plans, page.query))
    return plans.map((plan, index) => ({ ...plan, page, logit: logits[index]! }))
  })
  const plans = pagePlans.flat()
  const logits = plans.map(({ page, logit }) => logit + Math.log(Math.max(page.probability, MIN_PAGE_PROBABILITY)))
  const total = logSumExp(logits)
  return plans.map((plan, index) => ({
    ...plan,
    probability: query.operationProbabilities[operation] * Math.exp(logits[index]! - total),
  }))
}
