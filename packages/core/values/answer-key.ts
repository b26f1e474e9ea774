import { LEADING_ARTICLE } from '../english/document-text.ts'
import { compactText } from '../text/terms.ts'
import { getEntityKind } from './entities.ts'
import { parseValue } from './parse-value.ts'

/** What identifies an answer regardless of case, spacing and punctuation. */
export type AnswerKey = {
  /** The letters and digits, and the value that they denote. Empty if the text has neither letters nor digits. */
  content: string
  /** The currency and percent signs. */
  unit: string
}

// In running text: a minus sign, a decimal point, a decimal comma, or the digits around a date's slash.
const NUMERIC_PUNCTUATION = /(?<![\w)])[-−](?=\p{Sc}?\d)|\d\.\d|\d,(?=\d\d?\b)|\d+\/\d+\/(?=\d)/gu

export function getAnswerKey(text: string): AnswerKey {
  const bareText = text.replace(LEADING_ARTICLE, '')
  const characters = compactText(bareText)
  return {
    content: characters && `${characters}${describeValue(bareText, characters)}`,
    unit: text.replace(/[^\p{Sc}%]/gu, ''),
  }
}

/** A key without a unit matches any unit, because a span or a generated answer often omits it. */
export function isSameAnswer(a: AnswerKey, b: AnswerKey): boolean {
  return a.content === b.content && (a.unit === b.unit || !a.unit || !b.unit)
}

/** The part of the value that `characters` does not determine. */
function describeValue(text: string, characters: string): string {
  if (!/\d/.test(text)) return ''
  const value = parseValue(text)
  if (value?.type === 'date') return ` ${value.date}`
  const kind = getEntityKind(text)
  // Parentheses around a year are punctuation, not a sign.
  if (value && kind !== 'year') return value.amount === Number(characters.replace(/\D/g, '')) ? '' : ` ${value.amount}`
  if (kind === 'date') return ` ${text.match(/\d+/g)!.join('/')}`
  return text.match(NUMERIC_PUNCTUATION)?.join('') ?? ''
}
