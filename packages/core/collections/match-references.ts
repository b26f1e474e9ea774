import { range } from 'es-toolkit'
import type { Passage } from '../indexing/passages.ts'
import { findOccurrences } from '../indexing/postings.ts'
import type { SearchIndex } from '../indexing/search-index.ts'
import { compactText } from '../text/terms.ts'
import { extractDateTerms, extractWordTerms } from './index-terms.ts'
import type { Reference } from './parse-references.ts'

// A name's words may be in another order, with this many others among them: "Steyer, Thomas F.".
const MAX_NAME_GAP_TERMS = 2
// File names often join their words, and a shorter name would match inside other words.
const MIN_JOINED_NAME_LENGTH = 5
const MAX_PASSAGES = 50

/** The first passages that contain `reference`. */
export function findReferencePassages(reference: Reference, index: SearchIndex): Passage[] {
  const matching: Passage[] = []
  for (const passage of listPossiblePassages(reference, index)) {
    if (containsReference(passage.text, reference) && matching.push(passage) === MAX_PASSAGES) break
  }
  return matching.length > 0 ? matching : findSplitName(reference, index)
}

export function containsReference(text: string, { kind, terms }: Reference): boolean {
  if (kind === 'date') return extractDateTerms(text).some((term) => terms.includes(term))
  const textTerms = extractWordTerms(text)
  if (kind === 'year') return [...textTerms, ...extractDateTerms(text)].includes(terms[0]!)
  if (kind === 'number') {
    return textTerms.some((_, start) => terms.every((term, offset) => textTerms[start + offset] === term))
  }
  const windowLength = terms.length + MAX_NAME_GAP_TERMS
  return textTerms.some((first, start) => {
    if (!terms.includes(first)) return false
    const window = textTerms.slice(start, start + windowLength)
    return terms.every((term) => window.includes(term))
  })
}

export function isInFileName(reference: Reference, path = ''): boolean {
  const name = path.replace(/^.*[/\\]|\.\w+$/g, '').replaceAll('_', ' ')
  const joined = compactText(reference.text.replace(/['’]s$/, ''))
  const isJoined = reference.kind === 'name' && joined.length >= MIN_JOINED_NAME_LENGTH
  return (
    containsReference(name, reference) || (isJoined && name.split(/[ -]/).some((part) => compactText(part) === joined))
  )
}

/** A cheap superset of the passages that contain `reference`. */
function listPossiblePassages({ kind, terms }: Reference, { passages, postings }: SearchIndex): Passage[] {
  if (kind === 'name') return Array.from(findOccurrences(postings, terms[0]!).passages, (index) => passages[index]!)
  // A year may be printed with two digits, and a number with separators.
  const digits = kind === 'number' ? (/\d+/.exec(terms.join(' '))?.[0] ?? '') : terms[0]!.slice(2, 4)
  const isYearless = terms[0]!.startsWith('--')
  return passages.filter(({ text }) => isYearless || text.replaceAll(',', '').includes(digits))
}

/** Two names side by side read as one, as in "the WABC Tom Steyer invoice". A part of one word must be an acronym. */
function findSplitName(reference: Reference, index: SearchIndex): Passage[] {
  const words = reference.text.split(' ')
  if (reference.kind !== 'name') return []
  for (const split of range(1, words.length)) {
    const parts = [words.slice(0, split), words.slice(split)]
    if (parts.some((part) => part.length === 1 && !/^\P{Ll}{3,}$/u.test(part[0]!))) continue
    const matches = parts.map((part) => {
      const partReference = { ...reference, terms: extractWordTerms(part.join(' ')) }
      if (partReference.terms.length === 0) return []
      return listPossiblePassages(partReference, index).filter(({ text }) => containsReference(text, partReference))
    })
    if (matches.every((passages) => passages.length > 0)) return matches.flat().slice(0, MAX_PASSAGES)
  }
  return []
}
