import type { Random } from '../datasets/random.ts'
import { findElementSwaps } from './element.ts'
import { findEntitySwaps } from './entity.ts'
import { type AnswerableQuestion, applySwap } from './evidence.ts'
import { findLayoutSwaps } from './layout.ts'

const SWAP_FINDERS = { entity: findEntitySwaps, element: findElementSwaps, layout: findLayoutSwaps }

export type CorruptionKind = keyof typeof SWAP_FINDERS
export type Corruption = { question: string; kind: CorruptionKind }

/**
 * Creates an unanswerable question from an answerable one by swapping one part of it, of the given kind or of any.
 * The replacement comes from the same document, so that wording does not leak the label. Undefined when every swap
 * might leave the question answerable.
 */
export function corruptQuestion(
  { question, answers, pages }: AnswerableQuestion,
  pageTexts: readonly string[],
  random: Random,
  requiredKind?: CorruptionKind,
): Corruption | undefined {
  const context = { question, answers, pages, pageTexts }
  for (const kind of requiredKind ? [requiredKind] : random.shuffle(Object.keys(SWAP_FINDERS) as CorruptionKind[])) {
    const swaps = SWAP_FINDERS[kind](context)
    if (swaps.length) return { question: applySwap(random.pick(swaps)), kind }
  }
  return undefined
}
