import { isFunctionWord } from '../../../english/lexicon.ts'
import { getSpanWords, type Page, type Span } from '../../../page.ts'
import { findEntities } from '../../../values/entities.ts'
import { isOrdinal } from '../paragraphs.ts'
import type { Sentence } from '../sections/extend-to-passage.ts'
import type { PageList } from './page-list.ts'
import { describePosition } from './paragraph-lists.ts'

// "And" and "or" in English, German, French, Spanish, Italian, Portuguese, Dutch and Russian.
const CONJUNCTIONS: Record<string, string> = {
  eng: 'and or and/or &',
  deu: 'und oder sowie',
  fra: 'et ou',
  spa: 'y e o u',
  ita: 'e ed o oppure',
  por: 'e ou',
  nld: 'en of',
  rus: 'и или',
}
const SEPARATOR_WORD = /^[•·|]$/
const MAX_ITEM_WORDS = 12
// The first and the last item are cut to the length of the others, or else to this.
const MIN_EDGE_WORDS = 5

type Part = Span & { followsConjunction: boolean }

/** The items of an enumeration that fills `span`, such as "Greece, Malta and Turkey". `language` is an ISO 639-3 code. */
export function splitEnumeration(page: Page, span: Span, language = 'eng'): Part[] {
  const words = getSpanWords(page, span)
  const conjunctions = `${CONJUNCTIONS.eng} ${CONJUNCTIONS[language] ?? ''}`.split(' ')
  const dates = findEntities(words).filter(({ kind }) => kind === 'date')
  // Where semicolons or markers separate the items, a comma or a conjunction may be part of one.
  const isMarker = (word: string): boolean => SEPARATOR_WORD.test(word) || (isOrdinal(word) && word.endsWith(')'))
  const hasStrongSeparators = words.filter((word) => word.endsWith(';') || isMarker(word)).length > 1
  const parts: Part[] = []
  let [from, followsConjunction] = [0, false]
  for (const [index, word] of words.entries()) {
    const isAtEdge = index === from || isMarker(words[index + 1] ?? '')
    const isConjunction = conjunctions.includes(word) && (isAtEdge || !hasStrongSeparators)
    const isSeparator = isConjunction || isMarker(word)
    // The comma in a date is not a separator.
    const isInDate = dates.some((date) => date.from <= index && date.to > index + 1)
    const endsItem = !isInDate && (hasStrongSeparators ? /;$/ : /[,;]["”]?$/).test(word)
    if (!isSeparator && !endsItem && index < words.length - 1) continue
    const to = isSeparator ? index : index + 1
    if (to > from) parts.push({ from: span.from + from, to: span.from + to, followsConjunction })
    followsConjunction = isConjunction
    from = index + 1
  }
  return parts
}

/** The enumerations within `sentences`, including those after a label. */
export function findInlineLists(page: Page, sentences: readonly Sentence[], language?: string): PageList[] {
  return sentences
    .flatMap(({ from, to, paragraph }) => {
      const colon = getSpanWords(page, { from, to: to - 1 }).findIndex((word) => word.endsWith(':'))
      const start = colon < 0 && paragraph.marker && from === paragraph.from ? from + 1 : from + colon + 1
      const parts = splitEnumeration(page, { from: start, to }, language)
      const hasMarkers = parts.some(({ from }) => /\)$|^[•·|]$/.test(page.words[from - 1]?.text ?? ''))
      const isIntroduced = colon >= 0 || hasMarkers
      const whole = isIntroduced ? [parts.slice(Number(colon < 0 && parts[0]?.from === start && parts.length > 2))] : []
      const runs = findRuns(parts).map((run) => trimEdges(page, run))
      return [...whole, ...runs].filter((items) => items.length > 1)
    })
    .map((items) => ({
      structure: 'inline',
      ...describePosition(page, items[0]!.from),
      items: items.map(({ from, to }) => [{ from, to }]),
    }))
}

/** Runs of parts with short inner items that end after a conjunction or, with three items, anywhere. */
function findRuns(parts: readonly Part[]): Part[][] {
  const runs: Part[][] = []
  let start = 0
  for (let index = 1; index < parts.length; index++) {
    const { from, to, followsConjunction } = parts[index]!
    const isBoundary = to - from > MAX_ITEM_WORDS || index === parts.length - 1
    if (followsConjunction || (isBoundary && index - start > 1)) runs.push(parts.slice(start, index + 1))
    // A run continues past a conjunction, which may be within an item, as in "research and development".
    if (isBoundary) start = index
  }
  return runs
}

/** The first part includes the start of the sentence, and the last part its end. */
function trimEdges({ words }: Page, run: readonly Span[]): Span[] {
  const items = run.map(({ from, to }) => ({ from, to }))
  const [first, last] = [items[0]!, items.at(-1)!]
  const maxWords = Math.max(MIN_EDGE_WORDS, ...items.slice(1, -1).map(({ from, to }) => to - from))
  const isFunctionWordAt = (index: number): boolean => isFunctionWord(words[index]!.text)
  if (last.to - last.from > MAX_ITEM_WORDS) last.to = last.from + maxWords
  while (last.to - last.from > 1 && isFunctionWordAt(last.to - 1)) last.to--
  const limit = Math.max(first.from, first.to - Math.max(maxWords, last.to - last.from))
  // The item starts after the last function word that leaves it as long as the second item.
  let from = Math.max(limit, first.to - (items[1]!.to - items[1]!.from))
  while (from > limit && !isFunctionWordAt(from - 1)) from--
  while (first.to - from > 1 && isFunctionWordAt(from)) from++
  first.from = from
  return items
}
