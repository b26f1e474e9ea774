import type { Span } from '../page.ts'
import { trimAnswer } from '../text/answer-text.ts'
import { findEntities, getEntityKind } from '../values/entities.ts'
import { parseLocalizedDate } from '../values/parse-localized-date.ts'
import { parseNumber } from '../values/parse-number.ts'

/** The kinds that a value's syntax distinguishes. */
export const VALUE_KINDS = [
  'date',
  'period',
  'amount',
  'number',
  'percentage',
  'code',
  'currency',
  'url',
  'name',
  'address',
  'text',
] as const
export type ValueKind = (typeof VALUE_KINDS)[number]

const CODE_GROUP = /^[A-Z\d]{1,6}[.,;]?$/
const MAX_VALUE_WORDS = 5
const MAX_NAME_WORDS = 8
const MAX_CLASSIFIED_CHARACTERS = 200

export function classifyValue(text: string): ValueKind {
  if (text.length > MAX_CLASSIFIED_CHARACTERS) return 'text'
  if (/^(?:\S+@\S+\.\S+|(?:https?:|www\.)\S+)$/i.test(text)) return 'url'
  const words = text.split(' ')
  if (!/\d/.test(text)) {
    if (parseNumber(`1 ${text}`)?.currency === text) return 'currency'
    const lowerCaseCount = words.filter((word) => /^\p{Ll}{4}/u.test(word)).length
    return /^\p{Lu}/u.test(text) && words.length <= MAX_NAME_WORDS && lowerCaseCount <= 2 ? 'name' : 'text'
  }
  const entityKind = getEntityKind(text)
  if (entityKind === 'date' || parseLocalizedDate(text)) return 'date'
  if (entityKind === 'duration') return 'period'
  const number = parseNumber(text)
  if (number) return number.type === 'number' && /^#|^0\d|^\d{5,}$/.test(text) ? 'code' : number.type
  if (findEntities(words).filter(({ kind }) => kind === 'date').length === 2 && words.length <= 9) return 'period'
  // A number and its unit.
  if (/^\S+ [^\d\s]{1,8}$/.test(text) && parseNumber(words[0]!)) {
    return parseNumber(words[0]!)!.type
  }
  if (words.every((word) => /\d/.test(word) || !/\p{Ll}|\p{L}{5}/u.test(word))) return 'code'
  return /(?:^| )(?:\d{4,5}|[A-Z]{1,2}\d\w? \d[A-Z]{2})\b|^\d+,? \p{L}.* \p{L}/u.test(text) ? 'address' : 'text'
}

export function isNumericKind(kind: ValueKind): boolean {
  return kind === 'amount' || kind === 'number' || kind === 'percentage'
}

/** The dates, numbers, codes and URLs in `words`, in order and without overlap, each with its units. */
export function findValues(words: readonly string[]): Span[] {
  const entityEnds = new Map(findEntities(words).map(({ from, to }) => [from, to]))
  const spans: Span[] = []
  for (let from = 0; from < words.length; from++) {
    const isValueWord = /[\d@]|^www\./.test(words[from]!)
    const to = Math.max(entityEnds.get(from) ?? 0, isValueWord ? findValueEnd(words, from) : 0)
    if (to === 0) continue
    spans.push({ from, to })
    from = to - 1
  }
  return spans
}

/** The codes in `words` that spaces divide into groups, such as "DE41 2809 9900 00" or "7730 1184 52". */
export function findGroupedCodes(words: readonly string[]): Span[] {
  // One character for each word: a group with a digit, one of only capitals, or any other word.
  const shape = words.map((word) => (CODE_GROUP.test(word) ? (/\d/.test(word) ? 'd' : 'a') : ' ')).join('')
  return Array.from(shape.matchAll(/da?d+/g), ({ index, 0: run }) => ({ from: index, to: index + run.length }))
}

function findValueEnd(words: readonly string[], from: number): number {
  for (let to = Math.min(words.length, from + MAX_VALUE_WORDS); to > from + 1; to--) {
    if (!/[\p{L}\d\p{Sc}%]/u.test(words[to - 1]!)) continue
    const text = trimAnswer(words.slice(from, to).join(' '))
    if (parseLocalizedDate(text) || parseNumber(text)) return to
  }
  return from + 1
}
