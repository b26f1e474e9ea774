// The calculation head's training data, and the reader's accuracy on the `heads` split, given the right page.

import { writeFile } from 'node:fs/promises'
import { meanBy } from 'es-toolkit'
import { predictKind } from '../../packages/core/ask/query/question-kind.ts'
import { createCalculationInput } from '../../packages/core/ask/readers/calculations/calculation-features.ts'
import { computePlan } from '../../packages/core/ask/readers/calculations/compute-plan.ts'
import {
  type CalculationPlan,
  enumerateCalculations,
} from '../../packages/core/ask/readers/calculations/enumerate-calculations.ts'
import { type CalculationQuery, matchOperands } from '../../packages/core/ask/readers/calculations/match-operands.ts'
import { listOperands } from '../../packages/core/ask/readers/calculations/operands.ts'
import { proposeCalculations } from '../../packages/core/ask/readers/calculations/reader.ts'
import { extractSubject, normalizeQuestion } from '../../packages/core/english/questions.ts'
import { ENGLISH_ANALYZER, type LanguageAnalyzer } from '../../packages/core/languages/analyzer.ts'
import type { NumberedPage } from '../../packages/core/page.ts'
import type { Heads } from '../../packages/core/ports/heads.ts'
import { type Conventions, inferConventions } from '../../packages/core/values/conventions.ts'
import { layOutText } from '../../packages/documents/testing/lay-out-text.ts'
import { fitRanking } from '../../packages/training/heads/fit-ranking.ts'
import { openHeads } from '../../packages/training/heads/open-heads.ts'
import { collectExamples, type TrainingContext } from '../../packages/training/train/training-context.ts'
import type { DataDirectories } from './corpus.ts'
import { type LabelRecord, readJsonLines } from './model-labels.ts'
import { getOperation } from './question-kinds.ts'
import { type Step, WEIGHTS } from './shipped.ts'
import { loadSplit, type Split } from './splits.ts'

/** A labelled calculation, with the page that has its operands. */
export type Problem = LabelRecord & {
  page: NumberedPage
  conventions: Conventions
  analyzer?: LanguageAnalyzer
  document: string
  set: string
}

const TOLERANCE = { absolute: 0.0051, relative: 0.001 }
// Most of the problems are on financial statements.
const EVERYDAY_WEIGHT = 3

export const fitCalculationHead: Step = async (context, directories) => {
  const bytes = fitProblems([
    ...(await loadProblems('adapter', context, directories)),
    ...(await loadWrittenProblems()),
  ])
  await writeFile(new URL('calculation.onnx', WEIGHTS), bytes)
  const heads = { ...context.engine.heads, rankCalculations: openHeads(bytes).rankCalculations }
  for (const [set, problems] of Map.groupBy(await loadProblems('heads', context, directories), ({ set }) => set)) {
    const outcomes = await Array.fromAsync(problems, async (problem) => {
      const [best] = await solveProblem(problem, heads)
      return Number(isExpected(best?.text, problem))
    })
    console.log(`${set}: ${meanBy(outcomes, Number).toFixed(3)} of ${problems.length} are right`)
  }
}

/** The head ranks the plans of the labelled operation, since the kind head picks the operation. */
export function fitProblems(problems: readonly Problem[]): Uint8Array {
  const examples = problems.flatMap((problem) => {
    const query = matchOperands(listOperands(problem.page, problem.conventions), createQuery(problem))
    const plans = enumerateCalculations(getOperation(problem.expression), query)
    const isCorrect = plans.map(
      (plan) => hasLabelledOperands(plan, problem) && isExpected(computePlan(plan)?.text, problem),
    )
    const weight = problem.set.endsWith('everyday') ? EVERYDAY_WEIGHT : 1
    return isCorrect.includes(true)
      ? { ...createCalculationInput(plans, query), document: problem.document, isCorrect, weight }
      : []
  })
  const { bytes, heldOutLoss } = fitRanking(examples, { names: examples[0]!.names })
  console.log(
    `calculation.onnx: ${examples.length} of ${problems.length} problems; held-out loss ${heldOutLoss.toFixed(3)}`,
  )
  return bytes
}

export async function solveProblem(problem: Problem, heads: Heads): ReturnType<typeof proposeCalculations> {
  return proposeCalculations({
    query: { ...createQuery(problem), ...(await predictKind(problem.question, heads)) },
    pages: [{ page: problem.page, conventions: problem.conventions, probability: 1 }],
    heads,
  })
}

/** Unlike `matchesLabels`, this requires the sign, which depends on the order of the operands. */
export function isExpected(result: string | undefined, { answers = [] }: Problem): boolean {
  const expected = Number(answers[0])
  const tolerance = Math.max(TOLERANCE.absolute, TOLERANCE.relative * Math.abs(expected))
  return result !== undefined && Math.abs(Number(result.replace(/[^\d.-]/g, '')) - expected) <= tolerance
}

export async function loadProblems(
  split: Split,
  context: TrainingContext,
  directories: DataDirectories,
): Promise<Problem[]> {
  const sets = await Array.fromAsync(['train/sums', 'labels/everyday'], async (set) => {
    const questions = (await loadSplit(set, split, directories)).filter(({ kind }) => kind === 'computed')
    return collectExamples('Loading calculations', questions, context, async (documents, question) => {
      const page = await documents.loadPage(question.pages[0]!)
      const conventions = documents.getConventions(page.number)
      const { id, analyzer } = documents
      return [{ ...question, page, conventions, analyzer, document: `${id} ${page.number}`, set }]
    })
  })
  return sets.flat()
}

export async function loadWrittenProblems(): Promise<Problem[]> {
  const texts = await readJsonLines<{ text: string; labels: LabelRecord[] }>(
    new URL('labels/written.jsonl', import.meta.url),
  )
  return texts.flatMap(({ text, labels }, index) => {
    const records = labels.filter(({ expression }) => expression)
    if (records.length === 0) return []
    const source = { page: layOutText(text), conventions: inferConventions([text]), document: `written ${index}` }
    return records.map((record) => ({ ...record, ...source, set: 'written' }))
  })
}

function createQuery({ question, analyzer }: Problem): CalculationQuery {
  const text = normalizeQuestion(question)
  const terms = new Set((analyzer ?? ENGLISH_ANALYZER).extractLabelTerms(extractSubject(text)))
  return { text, analyzer, terms: Array.from(terms, (term) => ({ text: term })) }
}

/** Excludes a plan whose result is right by coincidence. */
function hasLabelledOperands({ operation, operands }: CalculationPlan, { expression = '' }: Problem): boolean {
  if (operation === 'count' || operation === 'days') return true
  const literals = expression.match(/[\d.]+/g)?.map(Number) ?? []
  return operands.every(({ figure }) => literals.includes(Math.abs(figure)))
}
