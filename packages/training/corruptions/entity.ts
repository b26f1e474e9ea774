import { isFunctionWord } from '../../core/english/lexicon.ts'
import { ELEMENT } from './element.ts'
import { type Context, countOccurrences, findUnrelatedSwaps, getEvidenceText, type Swap } from './evidence.ts'

const YEAR = /(?<![\w$.,/-])(?:19|20)\d\d(?![\w/-]|[.,]\d)/g
// Not a year, a page number or the day in a date.
const FIGURE = /(?<![\w$.,/-]|[Pp]age )(?!(?:19|20)\d\d\b)\d{2,}(?:[.,]\d+)*(?![\w/-]|[.,]\d|,? \d{4}\b)/g
// Capitalised words after a lower-case one, since a sentence or a heading starts with a capital anyway.
const NAME = /(?<=\p{Ll},? )\p{Lu}[\p{L}-]+(?: \p{Lu}[\p{L}-]+){0,3}(?![\p{L}\p{N}-]| [\p{Lu}\d])/gu

/** Swaps a name, a year or a figure for one of its own type, of which the document says something else. */
export function findEntitySwaps(context: Context): Swap[] {
  const evidence = getEvidenceText(context)
  const elements = [...context.question.matchAll(ELEMENT)]
  const isInElement = ({ index }: RegExpExecArray): boolean =>
    elements.some((element) => index >= element.index && index < element.index + element[0].length)
  const findSwaps = (pattern: RegExp): Swap[] =>
    [...context.question.matchAll(pattern)]
      .filter((match) => !isInElement(match) && !isInList(match) && countOccurrences(evidence, match[0]))
      .flatMap((match) => findUnrelatedSwaps(context, match, pattern))
  return [...findSwaps(YEAR), ...findSwaps(FIGURE), ...filterNameSwaps(findSwaps(NAME), context)]
}

/** With one of "2018 and 2019" swapped, half of the question could still be answered. */
function isInList({ input, index, 0: text }: RegExpExecArray): boolean {
  return /\b(and|or) $/.test(input.slice(0, index)) || /^,? (and|or)\b/.test(input.slice(index + text.length))
}

function filterNameSwaps(swaps: Swap[], { pageTexts }: Context): Swap[] {
  if (!swaps.length) return []
  const lowerCaseWords = new Set(pageTexts.join('\n').match(/(?<!\p{L})\p{Ll}+/gu))
  const isName = (words: string[]): boolean =>
    words.some((word) => !lowerCaseWords.has(word)) && !words.some(isFunctionWord)
  return swaps.filter(({ match, replacement }) => {
    const [before, after] = [match[0].toLowerCase().split(' '), replacement.toLowerCase().split(' ')]
    // Names that share a word, as a full name and a surname do, may refer to one entity.
    return isName(before) && isName(after) && !after.some((word) => before.includes(word))
  })
}
