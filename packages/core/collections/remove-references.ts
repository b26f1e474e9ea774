import { upperFirst } from 'es-toolkit'
import { CLAUSE_START, REFERENCE_PREPOSITION, SINGULAR_AUXILIARY } from '../english/collection-questions.ts'
import { overlaps, type Span } from '../page.ts'
import { type ParsedReferences, type Reference, toBareWord } from './parse-references.ts'

// Over word tags: "Acme and Beta", "Citizens for a Green City".
const REFERENCE_RUN = /R(?:[CL]?D?R)*/g
// "The Acme order", before a clause.
const DESCRIBED_NOUN = /D[RC]*W{0,2}N+/g

/**
 * The question without the names and numbers in `required`: "What is the total for Acme?" becomes "What is the total?".
 * Undefined if it has none, or if no content word remains. A date stays, since it usually selects a value.
 */
export function removeReferences(
  { words, tags }: ParsedReferences,
  required: readonly Reference[],
): string | undefined {
  const runs = Array.from(tags.matchAll(REFERENCE_RUN), ({ index, 0: run }) => ({
    from: index,
    to: index + run.length,
  }))
  const removable = runs.filter((run) => {
    const kinds = required.filter((reference) => overlaps(reference, run)).map(({ kind }) => kind)
    return kinds.length > 0 && !kinds.includes('date')
  })
  const hasContent = words.some((word, index) => /[WNU]/.test(tags[index]!) && /\p{L}/u.test(word))
  if (removable.length === 0 || !hasContent) return undefined
  const remaining = [...words]
  for (const run of removable) {
    const { from, replacement } = findReplacement(words, tags, run)
    remaining.fill('', from, run.to)
    remaining[from] = replacement + getPunctuation(words[run.to - 1]!)
  }
  return upperFirst(remaining.join(' ').replace(/^[ ,:]+| +(?=[ ?,:]|$)/g, ''))
}

/** The question without a clause that describes its document by one of `required`: "the order whose total is $40". */
export function removeDescription(
  { words, tags }: ParsedReferences,
  required: readonly Reference[],
): string | undefined {
  for (const { index: from, 0: phrase } of tags.matchAll(DESCRIBED_NOUN)) {
    const clauseStart = from + phrase.length
    if (getPunctuation(words[clauseStart - 1]!) || !CLAUSE_START.test(toBareWord(words[clauseStart]))) continue
    // A comma within a date or before "Inc." doesn't end the clause.
    const commaIndex = words.findIndex(
      (word, index) => index > clauseStart && word.endsWith(',') && tags[index + 1] !== 'R',
    )
    const clause = { from: clauseStart, to: commaIndex < 0 ? words.length : commaIndex + 1 }
    const isWholeQuestion = clause.to === words.length && /^F*$/.test(tags.slice(0, from))
    // At most a verb follows the reference, as in "that Acme signed". More words may belong to the question.
    const endsClause = (reference: Reference): boolean => overlaps(reference, clause) && reference.to >= clause.to - 1
    if (isWholeQuestion || !required.some(endsClause)) continue
    const noun = toBareWord(words[from + phrase.lastIndexOf('N')]) + getPunctuation(words[clause.to - 1]!)
    return [...words.slice(0, from), 'this', noun, ...words.slice(clause.to)].join(' ')
  }
  return undefined
}

export function getPunctuation(word: string): string {
  return /[?,:]*$/.exec(word)![0]
}

/** `replacement` takes the place of the words from `from` to the end of `run`. */
function findReplacement(words: readonly string[], tags: string, run: Span): { from: number; replacement: string } {
  const hasDeterminer = tags[run.from - 1] === 'D'
  const from = run.from - Number(hasDeterminer)
  const [lastWord, previousWord] = [words[run.to - 1]!, toBareWord(words[from - 1])]
  const precedesNoun =
    /[WNU]/.test(tags[run.to] ?? '') && !/[,:]$/.test(lastWord) && !toBareWord(words[run.to]).endsWith('ed')
  const isNameStart = from > 0 && /^\p{Lu}/u.test(words[from]!)
  if (/['’]s?$/.test(lastWord) || (precedesNoun && hasDeterminer && !isNameStart)) return { from, replacement: 'the' }
  if (REFERENCE_PREPOSITION.test(previousWord)) return { from: from - 1, replacement: '' }
  if (from === 0 || !/[WNU]/.test(tags.slice(run.to))) return { from, replacement: '' }
  return { from, replacement: SINGULAR_AUXILIARY.test(previousWord) ? 'it' : 'they' }
}
