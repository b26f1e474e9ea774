import { NAME_CONNECTOR } from '../english/document-text.ts'
import {
  AMOUNT_SCALE_PATTERN,
  CURRENCY_NAME_PATTERN,
  DAY_PATTERN as DAY,
  DAY_OF_PATTERN,
  isFunctionWord,
  MONTH_PATTERN as MONTH,
  PERCENT_PATTERN,
  SCALE_PATTERN,
  SPELLED_NUMBER_PATTERN,
  TIME_UNIT_PATTERN,
} from '../english/lexicon.ts'
import type { Span } from '../page.ts'

export const ENTITY_KINDS = ['date', 'duration', 'amount', 'percentage', 'year', 'code', 'number'] as const
export type EntityKind = (typeof ENTITY_KINDS)[number]
export type Entity = Span & { kind: EntityKind }

export const YEAR = /(?<!\d)(?:19|20)\d\d(?!\d)/g
const FIGURE = String.raw`\d(?:[\d,.']*\d)?`
const SCALE = `(?: ?${SCALE_PATTERN})?`
const CURRENCY = String.raw`(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|RMB|Rs\.?)`
const COUNT = String.raw`(?:${SPELLED_NUMBER_PATTERN}(?: ?\( ?\d+ ?\))?|\(?${FIGURE}\)?)`

// In order of precedence. The heads' features depend on these patterns, so a change requires a refit.
const ENTITY_PATTERNS: Record<EntityKind, string[]> = {
  date: [
    String.raw`${MONTH} ?${DAY}(?: ?,| ,?) ?\d{4}`,
    String.raw`${DAY}${DAY_OF_PATTERN}[ -]${MONTH} ?[ ,-] ?(?:\d{4}|\d\d)`,
    String.raw`\d{1,2}[/.-]\d{1,2}[/.-](?:\d{4}|\d\d)|\d{4}[/.-]\d\d?[/.-]\d\d?`,
    String.raw`${MONTH} ?${DAY}/\d\d(?:\d\d)?|${MONTH},? \d{4}|${MONTH} ${DAY}|${DAY} ${MONTH}|\d\d?/\d\d?`,
  ],
  duration: [`${COUNT}[ -]{1,3}${TIME_UNIT_PATTERN}`],
  amount: [
    String.raw`[-−(]?${CURRENCY} ?[-−(]?${FIGURE}\)?${SCALE}`,
    `${FIGURE}${SCALE} ?(?:${CURRENCY}|${CURRENCY_NAME_PATTERN})`,
    String.raw`[-−]?\d[\d,]*\.\d\d(?! ?%)|${FIGURE} ${AMOUNT_SCALE_PATTERN}`,
  ],
  percentage: [String.raw`[-−(]?${FIGURE}\)? ?${PERCENT_PATTERN}`],
  year: [String.raw`(?:19|20)\d\d|FY ?\d\d(?:\d\d)?`],
  code: [
    String.raw`(?:\+\d{1,3} )?\(\d{2,4}\) ?\d{3,4}[ -]\d{3,4}`,
    String.raw`(?=[\w/-]{0,30}\d)[a-z\d]+(?:[/_-][a-z\d]+)+|[a-z]+\d[a-z\d]+|\d+[a-z]+\d[a-z\d]*|\d{5,}`,
  ],
  number: [`[-−]?${FIGURE}`],
}

// An entity consists of whole words, ignoring the punctuation around them.
const ENTITY = new RegExp(
  `(?<=(?:^| )[^\\p{L}\\d ]{0,3})(?:${ENTITY_KINDS.map((kind) => `(?<${kind}>${ENTITY_PATTERNS[kind].join('|')})`).join('|')})(?=[^\\p{L}\\d ]*s?(?: |$))`,
  'giu',
)

/** The dates, amounts and other numeric entities in `words`, in order and without overlap. */
export function findEntities(words: readonly string[]): Entity[] {
  const text = words.join(' ')
  const entities: Entity[] = []
  let [wordIndex, wordEnd] = [0, words[0]?.length ?? 0]
  const toWordIndex = (offset: number): number => {
    while (offset > wordEnd) wordEnd += 1 + words[++wordIndex]!.length
    return wordIndex
  }
  for (const match of text.matchAll(ENTITY)) {
    const kind = ENTITY_KINDS.find((name) => match.groups![name] !== undefined)!
    entities.push({ kind, from: toWordIndex(match.index), to: toWordIndex(match.index + match[0].length) + 1 })
  }
  return entities
}

/** Runs of capitalised words, such as "Bank of Nova Scotia", except a single word that starts a sentence. */
export function findNames(words: readonly string[]): Span[] {
  const isCapitalised = (index: number): boolean =>
    /^\P{L}?\p{Lu}/u.test(words[index] ?? '') && !isFunctionWord(words[index]!.toLowerCase())
  const endsName = (index: number): boolean => /[,;:)"”]$|\p{L}{4}\.$/u.test(words[index]!)
  const names: Span[] = []
  for (let from = 0; from < words.length; from++) {
    if (!isCapitalised(from)) continue
    let to = from + 1
    while (!endsName(to - 1) && (isCapitalised(to) || (NAME_CONNECTOR.test(words[to] ?? '') && isCapitalised(to + 1))))
      to++
    if (to - from > 1 || !/(^|[.?!])$/.test(words[from - 1] ?? '')) names.push({ from, to })
    from = to - 1
  }
  return names
}

/** The kind of a `text` that is exactly one entity. */
export function getEntityKind(text: string): EntityKind | undefined {
  const words = text.split(' ')
  const [first] = findEntities(words)
  return first?.from === 0 && first.to === words.length ? first.kind : undefined
}
