import { sortBy, uniq } from 'es-toolkit'
import type { EngineContext } from '../ask/context.ts'
import { embedPhrases } from '../ask/query/embed-phrases.ts'
import { dot } from '../matrix.ts'
import { extractLabelTerms } from '../text/terms.ts'
import type { Tags } from './phrase-encoder.ts'
import type { LeafProperty } from './schema.ts'
import type { ExtractContext } from './weights.ts'

/** A label, or a property's name or description. `fitted` is the phrase encoder's vector, and `dense` is MiniLM's. */
export type Phrase = { text: string; terms: string[]; fitted: Float32Array; dense?: Float32Array }

/** A property, with what its wording implies. */
export type Target<Property extends LeafProperty> = { property: Property; phrases: Phrase[]; tags: Tags }

/** `recall` is the fraction of the property's terms that the label has, and `precision` is the converse. */
export type Similarity = { fitted: number; dense: number; recall: number; precision: number; overall: number }

const MIN_PREFIX_LENGTH = 4
const NO_SIMILARITY: Similarity = { fitted: 0, dense: 0, recall: 0, precision: 0, overall: 0 }

export async function createTargets<Property extends LeafProperty>(
  properties: readonly Property[],
  context: ExtractContext,
): Promise<Target<Property>[]> {
  const texts = properties.map(({ phrase, description }) => (description ? [phrase, description] : [phrase]))
  const vectors = await embedInEnglish(texts.flat(), context)
  return properties.map((property, index) => {
    const phrases = texts[index]!.map((text) => ({ ...createPhrase(text, context), dense: vectors.get(text) }))
    // A name such as `field1` has a short vector, so its description decides.
    const [known] = sortBy(phrases, [({ fitted }) => -dot(fitted, fitted)]) as [Phrase]
    const { fitted, dense } = dot(phrases[0]!.fitted, phrases[0]!.fitted) > 0.5 ? phrases[0]! : known
    return { property, phrases, tags: context.phraseEncoder.predictTags(fitted, dense) }
  })
}

/** Encodes each distinct label once. MiniLM is far slower, so it receives only the `denseCount` most promising. */
export async function encodeLabels(
  texts: readonly string[],
  { targets, denseCount }: { targets: readonly Target<LeafProperty>[]; denseCount: number },
  context: ExtractContext,
): Promise<Map<string, Phrase>> {
  const labels = uniq(texts).map((text) => createPhrase(text, context))
  const priorities = labels
    .filter(({ text }) => /\p{L}{2}/u.test(text))
    .map((label) => {
      const similarity = Math.max(...targets.map((target) => comparePhrases(target, label).overall))
      return { label, priority: similarity - label.text.length / 200 - Number(/\d/.test(label.text)) / 5 }
    })
  const selected = sortBy(priorities, [({ priority }) => -priority]).slice(0, denseCount)
  const vectors = await embedInEnglish(
    selected.map(({ label }) => label.text.toLowerCase()),
    context,
  )
  return new Map(labels.map((label) => [label.text, { ...label, dense: vectors.get(label.text.toLowerCase()) }]))
}

export function createPhrase(text: string, { phraseEncoder }: Pick<ExtractContext, 'phraseEncoder'>): Phrase {
  return { text, terms: extractLabelTerms(text), fitted: phraseEncoder.encode(text) }
}

/** The similarity of `label` to the property's name or to its description, whichever is higher. */
export function comparePhrases({ phrases }: Target<LeafProperty>, label: Phrase | undefined): Similarity {
  let best = NO_SIMILARITY
  for (const phrase of label ? phrases : []) {
    const fitted = Math.max(0, dot(phrase.fitted, label!.fitted))
    const dense = phrase.dense && label!.dense ? Math.max(0, dot(phrase.dense, label!.dense)) : 0
    const recall = getSharedFraction(phrase.terms, label!.terms)
    const precision = getSharedFraction(label!.terms, phrase.terms)
    const overall = (3 * fitted + 2 * dense + recall * (1 + precision)) / 7
    if (overall > best.overall) best = { fitted, dense, recall, precision, overall }
  }
  return best
}

/** The fraction of `terms` that `others` has, whole or as a prefix. */
export function getSharedFraction(terms: readonly string[], others: readonly string[]): number {
  const isMatch = (a: string, b: string): boolean =>
    a === b || (Math.min(a.length, b.length) >= MIN_PREFIX_LENGTH && (a.startsWith(b) || b.startsWith(a)))
  return terms.filter((term) => others.some((other) => isMatch(term, other))).length / (terms.length || 1)
}

/** The phrase encoder is fitted on the English model's vectors, whatever the document's language. */
function embedInEnglish(phrases: string[], { engine, signal }: EngineContext): ReturnType<typeof embedPhrases> {
  return embedPhrases(phrases, { engine, signal })
}
