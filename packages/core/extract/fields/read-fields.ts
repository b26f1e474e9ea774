import { uniq } from 'es-toolkit'
import { createCitation } from '../../ask/decision/citation.ts'
import { parseQuery } from '../../ask/query/parse-query.ts'
import { createRankingInput } from '../../ask/retrieval/ranking-input.ts'
import type { Mode } from '../../modes.ts'
import type { Reading } from '../extraction.ts'
import { formatQuestion } from '../format-question.ts'
import { applyHead } from '../head.ts'
import { createTargets } from '../phrases.ts'
import type { QuestionRunner } from '../question-runner.ts'
import type { ScalarProperty } from '../schema.ts'
import { AMBIGUITY_FACTOR } from '../typed-value.ts'
import type { ExtractContext } from '../weights.ts'
import { askField } from './ask-field.ts'
import { assignFields } from './assign-fields.ts'
import { createDistribution, type Distribution, getCertainty } from './distribution.ts'
import { createFieldBatches, type FieldBatch } from './features.ts'
import { poolDistributions } from './pool-distributions.ts'

/** Below this certainty, a field is also asked as a question. */
const MIN_CERTAINTY = 0.85
// Mode `fast` has no reader that is much stronger than the joint pass.
const MIN_FAST_CERTAINTY = 0.6
// A doubtful cell is reviewed anyway, and a value is quicker to check than to find, so null must be likelier.
const NULL_ODDS = 0.8
const MAX_UNRANKED_PAGES = 3
const MAX_PAGES = 6

/** A reading for each of `properties`: one joint pass over the pages, then a question for each that is doubtful. */
export async function readFields(
  properties: readonly ScalarProperty[],
  runner: QuestionRunner,
  context: ExtractContext,
): Promise<Reading[]> {
  if (properties.length === 0) return []
  const batches = await readPages(properties, context)
  const distributions = batches.map((batch, index) => scoreBatch(batch, properties[index]!, context))
  for (const index of selectQuestions(distributions, properties, context.mode)) {
    const [joint, property] = [distributions[index]!, properties[index]!]
    const asked = await askField(property, runner, context)
    distributions[index] = isUnprintedBoolean(joint, property)
      ? asked
      : poolDistributions(joint, asked, context.heads.pooling)
  }
  return assignFields(distributions).map((distribution) => decideField(distribution, context))
}

/** The indexes of the fields to ask, least certain first, so that those get the slow readers. */
export function selectQuestions(
  distributions: readonly Distribution[],
  properties: readonly ScalarProperty[],
  mode: Mode,
): number[] {
  const minCertainty = mode === 'fast' ? MIN_FAST_CERTAINTY : MIN_CERTAINTY
  const certainties = assignFields(distributions).map((distribution, index) =>
    isUnprintedBoolean(distribution, properties[index]!) ? 0 : getCertainty(distribution),
  )
  const indexes = [...certainties.keys()].filter((index) => mode === 'reason' || certainties[index]! < minCertainty)
  return indexes.sort((a, b) => certainties[a]! - certainties[b]!)
}

/** The joint pass can't infer a yes or a no that isn't printed. */
function isUnprintedBoolean({ hypotheses: [best] }: Distribution, { type }: ScalarProperty): boolean {
  return type === 'boolean' && (best?.probability ?? 0) < MIN_FAST_CERTAINTY
}

export async function readPages(properties: readonly ScalarProperty[], context: ExtractContext): Promise<FieldBatch[]> {
  const [targets, pageNumbers] = await Promise.all([
    createTargets(properties, context),
    selectPages(properties, context),
  ])
  return createFieldBatches(targets, pageNumbers, context)
}

export function scoreBatch(
  { candidates, rows }: FieldBatch,
  property: ScalarProperty,
  context: ExtractContext,
): Distribution {
  const probabilities = applyHead(context.heads.field, rows)
  const occurrences = candidates.map((candidate, index) => ({
    ...candidate,
    probability: probabilities[index]!,
    cite: () => [createCitation(candidate)],
  }))
  return createDistribution({ occurrences, absent: probabilities.at(-2)! }, property, context)
}

/**
 * The pages for each property. All those of a short document. Of a longer one: the first, the property's best, the other
 * properties' best, the second and the last.
 */
async function selectPages(properties: readonly ScalarProperty[], context: ExtractContext): Promise<number[][]> {
  const { selectedPages } = context.documents
  if (selectedPages.length <= MAX_UNRANKED_PAGES) return properties.map(() => selectedPages)
  const bestPages = await Array.fromAsync(properties, async (property) => {
    const query = await parseQuery({ ...context, question: formatQuestion(property) })
    const { hits, input } = createRankingInput(context.documents, query)
    if (hits.length === 0) return selectedPages[0]!
    const logits = await context.engine.heads.rank(input)
    return hits[logits.indexOf(Math.max(...logits))]!.page
  })
  return bestPages.map((bestPage) =>
    uniq([selectedPages[0]!, bestPage, ...bestPages, selectedPages[1]!, selectedPages.at(-1)!]).slice(0, MAX_PAGES),
  )
}

function decideField({ hypotheses: [best], absent }: Distribution, { engine }: ExtractContext): Reading {
  if (!best || best.probability < NULL_ODDS * Math.max(absent, engine.settings.threshold)) {
    return { value: null, confidence: absent, citations: [] }
  }
  const { value, amount, probability, isAmbiguous, occurrences } = best
  const confidence = probability * (isAmbiguous ? AMBIGUITY_FACTOR : 1)
  return { value, amount, confidence, citations: occurrences[0]!.cite() }
}
