import { citeCandidate } from '../ask/decision/citation.ts'
import { includeSign } from '../ask/decision/include-sign.ts'
import type { ArrayReading } from './extraction.ts'
import type { QuestionRunner } from './question-runner.ts'
import type { ListProperty } from './schema.ts'
import { AMBIGUITY_FACTOR, toTypedValue } from './typed-value.ts'
import type { ExtractContext } from './weights.ts'

// A comma or a semicolon before a space, unless a short suffix follows, as in "Acme, Inc.".
const ITEM_SEPARATOR = /; |, (?!\p{Lu}\p{L}{1,3}\.?(?:[,;]|$)|\d{4}\b)/u

/** Reads an array of scalars as the answer to one question. */
export async function readList(
  property: ListProperty,
  runner: QuestionRunner,
  context: ExtractContext,
): Promise<ArrayReading> {
  const { candidates, absent } = await runner.askProperty(property)
  const best = candidates.map(includeSign).find(({ kind }) => kind !== 'yes-no' && kind !== 'computed')
  if (!best || best.probability < Math.max(absent, context.engine.settings.threshold)) {
    return { rows: [], confidence: absent }
  }
  const citations = citeCandidate(best)
  const items =
    best.kind === 'list'
      ? best.items.map(({ text, page }, index) => ({ text, page, citations: [citations[index]!] }))
      : best.text.split(ITEM_SEPARATOR).map((text) => ({ text, page: best.page, citations }))
  const rows = items.flatMap(({ text, page, citations }) => {
    const typed = toTypedValue(text, property.item, context.documents.getConventions(page.number))
    const confidence = best.probability * (typed?.isAmbiguous ? AMBIGUITY_FACTOR : 1)
    return typed ? [[{ value: typed.value, amount: typed.amount, confidence, citations }]] : []
  })
  // An item that lacks the type is dropped, so the array is then incomplete or wrong.
  return { rows, confidence: rows.length < items.length ? 0 : best.probability }
}
