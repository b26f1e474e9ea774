import { partition, uniq } from 'es-toolkit'
import {
  ACTION_AUXILIARY,
  ATTRIBUTE_NOUN,
  DOCUMENT_NOUN,
  LIST_QUESTION,
  PARTY_LINK,
} from '../english/collection-questions.ts'
import { overlaps, type Span } from '../page.ts'
import { checkQuestion } from '../text/question.ts'
import { extractIndexTerms } from './index-terms.ts'
import { type ParsedReferences, parseReferences, type Reference, toBareWord } from './parse-references.ts'
import { getPunctuation, removeDescription, removeReferences } from './remove-references.ts'

export type CollectionQuery = {
  text: string
  terms: string[]
  /** A document that lacks any of these is not the one that the question means. */
  required: Reference[]
  /** These only rank the documents. */
  optional: Reference[]
  /** The required names that precede the noun, or follow "with" or "between". */
  parties?: Reference[]
  /** The question for one document: "the Acme invoice" becomes "this invoice". */
  documentQuestion: string
  /** The question without the references that `documentQuestion` keeps, since they may only identify the document. */
  genericQuestion?: string
  /** The noun by which the question names its document. */
  noun?: string
  /** Set if the question asks for documents: the rest of "Which contracts are governed by Delaware law?". */
  condition?: string
}

// Over word tags: "the Acme supply agreement", "invoice number 123", "the contract between Acme and Beta dated May 2020".
const DOCUMENT_PHRASE = /D?(?:R[RC]*W{0,2}|(?<=D)W{1,2})?N+(?:U*R+)?(?:C?L+D?(?:[WN]?U*R+)(?:CD?R+)*)*/g
// The words between "what is the" and the first preposition, which name the value that is asked for.
const LABEL_PHRASE = /^F{1,2}D[RWNU]+/
const MIN_IDENTIFYING_DIGITS = 3

/** In a yes-or-no question, a name outside the document's phrase is part of the claim, and need not be in the document. */
export function parseCollectionQuery(question: string, isYesNo = false): CollectionQuery {
  const text = checkQuestion(question)
  const parsed = parseReferences(text)
  const { words, tags, references } = parsed
  const base = { text, terms: uniq(extractIndexTerms(text)), documentQuestion: text }
  const conditionStart = findConditionStart(parsed)
  const phrase = findDocumentPhrase(tags, conditionStart)
  if (conditionStart !== undefined && (!phrase || tags[phrase.from] !== 'D' || /^an?$/i.test(words[phrase.from]!))) {
    const required = references.filter(({ from }) => from > 0)
    return { ...base, required, optional: [], condition: words.slice(conditionStart).join(' ') }
  }

  const hasLabel = !ACTION_AUXILIARY.test(toBareWord(words[1]))
  const label = { from: 0, to: hasLabel ? (LABEL_PHRASE.exec(tags)?.[0].length ?? 0) : 0 }
  const isRequired = (reference: Reference): boolean => {
    if (phrase && overlaps(reference, phrase)) return true
    if (reference.kind === 'year' || (phrase && isYesNo)) return false
    if (reference.kind === 'number' && reference.terms.join('').length < MIN_IDENTIFYING_DIGITS) return false
    // "What is the Effective Date of ...?" capitalises a label, which the document may word differently.
    // In "What is the Acme total for ...?", a name precedes the label.
    const isLabel = overlaps(reference, label) && reference.to >= label.to
    return !isLabel || references.every((other) => overlaps(other, label))
  }
  const [required, optional] = partition(references, isRequired)
  // In "the invoice that has order number 12", the phrase is inside the clause.
  const isNested = phrase !== undefined && tags[phrase.from] !== 'D' && tags.slice(0, phrase.from).includes('DN')
  const remaining = isYesNo ? [] : required.filter((reference) => !phrase || isNested || !overlaps(reference, phrase))
  const undescribed = removeDescription(parsed, remaining)
  if (!phrase)
    return { ...base, required, optional, genericQuestion: undescribed ?? removeReferences(parsed, remaining) }
  const nounIndex = phrase.from + /^[^N]*N+/.exec(tags.slice(phrase.from))![0].length - 1
  const noun = toBareWord(words[nounIndex])
  const linkIndex = words.findIndex((word, index) => index > phrase.from && PARTY_LINK.test(toBareWord(word)))
  const partySpan = { from: linkIndex < 0 ? phrase.to : linkIndex, to: phrase.to }
  const parties = required.filter(
    (reference) =>
      reference.kind === 'name' && [partySpan, { ...phrase, to: nounIndex }].some((span) => overlaps(reference, span)),
  )
  const documentQuestion = replacePhrase(parsed, phrase, noun)
  return { ...base, required, optional, parties, noun, documentQuestion, genericQuestion: undescribed }
}

/** The index of the word after the document noun, in a question that asks for documents. */
function findConditionStart({ words, tags }: ParsedReferences): number | undefined {
  const match = LIST_QUESTION.exec(`${words.join(' ')} `)
  if (!match) return undefined
  const end = match[0].trimEnd().split(' ').length
  const start = end - match[1]!.trimEnd().split(' ').length
  for (let index = start; index < end; index++) {
    const word = toBareWord(words[index])
    if (/^(is|are|was|were|do|does|did|of|on|in|for|to|the)$/.test(word)) return undefined
    if (!DOCUMENT_NOUN.test(word) || DOCUMENT_NOUN.test(toBareWord(words[index + 1]))) continue
    // "What contract ..." and "Find invoice 123" ask about one document.
    // So does "Which company issued invoice 123?", where the noun is an object.
    const isObject = /^U*R/.test(tags.slice(index + 1)) || (index > start + 1 && /(s|ed)$/.test(words[index - 1]!))
    const isListed = word.endsWith('s') || (!isObject && /^(which|is|do)$/i.test(words[0]!))
    return isListed && !ATTRIBUTE_NOUN.test(toBareWord(words[index + 1])) ? index + 1 : undefined
  }
  return undefined
}

/** The phrase with the most reference words. */
function findDocumentPhrase(tags: string, start = 0): Span | undefined {
  const countReferences = (match: RegExpExecArray): number => match[0].split('R').length - 1
  const [best] = Array.from(tags.slice(start).matchAll(DOCUMENT_PHRASE))
    .filter((match) => countReferences(match) > 0)
    .sort((a, b) => countReferences(b) - countReferences(a))
  return best && { from: start + best.index, to: start + best.index + best[0].length }
}

function replacePhrase({ words, tags }: ParsedReferences, { from, to }: Span, noun: string): string {
  // In "the Acme invoice number", the noun starts the label.
  const startsLabel = tags[to - 1] === 'N' && ATTRIBUTE_NOUN.test(toBareWord(words[to]))
  const punctuation = getPunctuation(words[to - 1]!)
  return [...words.slice(0, from), `${startsLabel ? 'the' : 'this'} ${noun}${punctuation}`, ...words.slice(to)].join(
    ' ',
  )
}
