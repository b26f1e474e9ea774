import { invert } from 'es-toolkit'
import { type Context, countOccurrences, extractStems, findAnchors, findUnrelatedPages, type Swap } from './evidence.ts'

const PAIRS = { top: 'bottom', upper: 'lower', left: 'right', header: 'footer' }
const OPPOSITES: Record<string, string> = { ...PAIRS, ...invert(PAIRS) }

// The surrounding words distinguish a position from "the top seller" and "the right to audit".
const BEFORE = /(?<=\b(?:at|on|in|near) (?:the )?)/
const POSITION_WORD = /(?:top|bottom|upper|lower)(?:[ -](?:left|right))?|left|right|header|footer/
const AFTER = /(?=[ -](?:hand|corner|side|margin)\b| of (?:the |this )?(?:page|document|form|letter)\b|\s*(?:[?,.]|$))/
const POSITION = new RegExp(`${BEFORE.source}(?:${POSITION_WORD.source})${AFTER.source}`, 'gi')
const PAGE = /\b(?:page (\d+)|(first|last) page)\b/gi

/** Points the question at another page, or at the opposite part of its page. */
export function findLayoutSwaps(context: Context): Swap[] {
  return [
    ...[...context.question.matchAll(PAGE)].flatMap((match) => findPageSwaps(context, match)),
    ...[...context.question.matchAll(POSITION)].flatMap((match) => findPositionSwaps(context, match)),
  ]
}

function findPageSwaps(context: Context, match: RegExpExecArray): Swap[] {
  const unrelated = findUnrelatedPages(context, match)
  const [, number, end] = match
  if (number) {
    // If the question uses printed page numbers, the page that another number refers to is unknown.
    if (!context.pages.includes(Number(number))) return []
    return [...unrelated].map((page) => ({ match, replacement: match[0].replace(number, String(page)) }))
  }
  const [other, page] = end!.toLowerCase() === 'first' ? ['last', context.pageTexts.length] : ['first', 1]
  return unrelated.has(page) ? [{ match, replacement: `${other} page` }] : []
}

/** Text alone doesn't show what is at the opposite position, so the answer and a word that names it must each occur only once. */
function findPositionSwaps(context: Context, match: RegExpExecArray): Swap[] {
  const text = context.pageTexts.join('\n')
  const stems = extractStems(text)
  const isNamedOnce = findAnchors(context, match).some((anchor) => stems.indexOf(anchor) === stems.lastIndexOf(anchor))
  if (!isNamedOnce || Math.max(0, ...context.answers.map((answer) => countOccurrences(text, answer))) !== 1) return []
  return [{ match, replacement: match[0].replace(/\w+/g, (word) => OPPOSITES[word.toLowerCase()]!) }]
}
