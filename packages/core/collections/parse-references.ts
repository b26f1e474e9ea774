import {
  DATE_LINK,
  DETERMINER,
  DOCUMENT_LINK,
  DOCUMENT_NOUN,
  GENERIC_MODIFIER,
  LEGAL_SUFFIX,
  LOCATION_NOUN,
  NAME_INFIX,
  NUMBER_LABEL,
} from '../english/collection-questions.ts'
import { isFunctionWord } from '../english/lexicon.ts'
import type { Span } from '../page.ts'
import { findEntities } from '../values/entities.ts'
import { extractWordTerms, parseDateTerms } from './index-terms.ts'

/** A name, a number or a date in a question. */
export type Reference = Span & {
  kind: 'name' | 'number' | 'year' | 'date'
  text: string
  /** A name's or a number's terms in order, or a date's interpretations. */
  terms: string[]
}

/**
 * One letter for each word, so that phrases can be matched with regular expressions:
 * Reference, document Noun, Determiner, Link, Conjunction, nUmber label, other Function word, other Word.
 */
export type WordTags = string

export type ParsedReferences = { words: string[]; tags: WordTags; references: Reference[] }

// In a question without capitals: the words before a document noun, and those that a link attaches to it.
const UNCASED_NAME = /(?<=D)W{1,3}(?=N)|(?<=NL+D?(?:W+CD?)?)W+(?=$|[CLF])/g

export function parseReferences(question: string): ParsedReferences {
  const words = question.split(' ')
  const references = findNumericReferences(words)
  const tags = words.map((word, index) => (isInside(references, index) ? 'R' : tagWord(word)))
  const isName = hasInformativeCase(words, tags) ? createCasedNameTest(words, tags) : createUncasedNameTest(words, tags)
  for (let from = 0; from < words.length; from++) {
    if (!isName(from)) continue
    let to = from + 1
    const continuesName = (): boolean =>
      isName(to) || (NAME_INFIX.test(words[to] ?? '') && isName(to + 1)) || LEGAL_SUFFIX.test(toBareWord(words[to]))
    const endsName = (): boolean => /[,;:]$|['’]s$/.test(words[to - 1]!) && !LEGAL_SUFFIX.test(toBareWord(words[to]))
    while (to < words.length && !endsName() && continuesName()) to++
    // "Acme Supply Agreement" and "acme supply agreement" don't show where the name ends and the title starts.
    const isTitle = tags[to] === 'N' && isCapitalised(words[to]!) === isCapitalised(words[from]!)
    for (let start = from; start < to; start = isTitle ? start + 1 : to) {
      references.push(createName(words, { from: start, to: isTitle ? start + 1 : to }))
    }
    tags.fill('R', from, to)
    from = to - 1
  }
  for (const { kind, from } of references) {
    if (kind !== 'name' && kind !== 'number' && DATE_LINK.test(toBareWord(words[from - 1]))) tags[from - 1] = 'L'
  }
  return { words, tags: tags.join(''), references: references.filter(({ terms }) => terms.length > 0) }
}

/** In lower case, without punctuation or a possessive. */
export function toBareWord(word = ''): string {
  return word.toLowerCase().replace(/['’]s\W*$|[^\p{L}\d#&-]/gu, '')
}

function findNumericReferences(words: readonly string[]): Reference[] {
  const entities = findEntities(words)
  // A word with a digit that is no entity, such as "3M" or "No.4711", is a number too.
  const others = words.flatMap((word, index) =>
    /\d/.test(word) && !isInside(entities, index) ? [{ kind: 'code', from: index, to: index + 1 }] : [],
  )
  return [...entities, ...others].flatMap(({ kind, from, to }): Reference[] => {
    if (kind === 'duration' || kind === 'percentage' || LOCATION_NOUN.test(toBareWord(words[from - 1]))) return []
    const text = words.slice(from, to).join(' ')
    const dateTerms = kind === 'date' ? parseDateTerms(text) : []
    if (dateTerms.length > 0) return [{ kind: 'date', from, to, text, terms: dateTerms }]
    const terms = extractWordTerms(kind === 'amount' ? text.replace(/\p{L}/gu, '') : text.replace(/^no\./i, ''))
    return [{ kind: kind === 'year' && terms.length === 1 ? 'year' : 'number', from, to, text, terms }]
  })
}

function tagWord(word: string): string {
  const bareWord = toBareWord(word)
  if (DOCUMENT_NOUN.test(bareWord)) return 'N'
  if (DETERMINER.test(bareWord)) return 'D'
  if (DOCUMENT_LINK.test(bareWord)) return 'L'
  if (NUMBER_LABEL.test(bareWord)) return 'U'
  if (bareWord === 'and' || bareWord === '&') return 'C'
  return isFunctionWord(bareWord) || bareWord === 'under' ? 'F' : 'W'
}

/** False for a question in lower case, upper case or title case. */
function hasInformativeCase(words: readonly string[], tags: readonly string[]): boolean {
  const rest = words.filter((word, index) => index > 0 && tags[index] !== 'R' && /\p{L}{2}/u.test(word))
  return rest.some(isCapitalised) && !rest.every(isCapitalised)
}

function createCasedNameTest(words: readonly string[], tags: readonly string[]): (index: number) => boolean {
  const isCandidate = (index: number): boolean => tags[index] === 'W' && isCapitalised(words[index]!)
  return (index) => {
    const startsSentence = index === 0 || /[?!]$|^\p{Ll}{4,}\.$/u.test(words[index - 1] ?? '')
    return isCandidate(index) && (!startsSentence || isLeadingName(words, tags, index))
  }
}

function createUncasedNameTest(words: readonly string[], tags: readonly string[]): (index: number) => boolean {
  const spans = Array.from(tags.join('').matchAll(UNCASED_NAME), ({ index, 0: match }) => ({
    from: index,
    to: index + match.length,
  }))
  // "The order with a total of $40" describes its document.
  const nameSpans = spans.filter(({ from, to }) => tags[to] === 'N' || !/^an?$/i.test(words[from - 1]!))
  return (index) =>
    (isInside(nameSpans, index) && !GENERIC_MODIFIER.test(toBareWord(words[index]))) ||
    (tags[index] === 'W' && /['’]s$/.test(words[index]!)) ||
    (index === 0 && tags[0] === 'W' && isLeadingName(words, tags, 0))
}

/** A sentence's first word is capitalised anyway, so it needs other evidence: "WABC", "Acme's" or "Acme invoice". */
function isLeadingName(words: readonly string[], tags: readonly string[], index: number): boolean {
  if (GENERIC_MODIFIER.test(toBareWord(words[index]))) return false
  const hasInnerCapital = /.\p{Lu}/u.test(words[index]!) && /\p{Ll}/u.test(words.join(''))
  // In "gross amount invoice 4711" the number names the document, and the first words are the label.
  const precedesNoun = /^W{1,2}N(?!U*R)/.test(tags.slice(index, index + 5).join(''))
  return hasInnerCapital || /['’]s$/.test(words[index]!) || precedesNoun
}

function createName(words: readonly string[], span: Span): Reference {
  const nameWords = words.slice(span.from, span.to)
  const distinctive = nameWords.filter((word) => !LEGAL_SUFFIX.test(toBareWord(word)))
  return { ...span, kind: 'name', text: nameWords.join(' '), terms: extractWordTerms(distinctive.join(' ')) }
}

function isCapitalised(word: string): boolean {
  return /\p{Lu}/u.test(word)
}

function isInside(spans: readonly Span[], index: number): boolean {
  return spans.some(({ from, to }) => from <= index && index < to)
}
