import { round, uniq } from 'es-toolkit'
import type { Answer, Citation } from '../../answer.ts'
import type { IndexedDocument } from '../../indexing/index-document.ts'
import { hasUnreadContent } from '../../unread-content.ts'
import { normalizeValue } from '../../values/parse-value.ts'
import type { Location } from '../candidate.ts'
import type { DocumentSet } from '../document-set.ts'
import { getValue } from './get-value.ts'

type Outcome = { confidence: number; pages: readonly number[]; citations: Citation[] }

// Besides English, the ISO 639-3 codes of the languages that the generative reader reads.
const SUPPORTED_LANGUAGES = ['deu', 'fra', 'spa', 'ita', 'por', 'nld']
const CONFIDENCE_DECIMALS = 3

export function createAnswer(
  documents: DocumentSet,
  answer: Location & { text: string; kind?: string },
  outcome: Outcome,
): Answer {
  // A calculation's result always has a decimal point, whatever the document's convention.
  const value =
    answer.kind === 'computed' ? normalizeValue(answer.text, { decimalSeparator: '.' }) : getValue(documents, answer)
  return { ...createBaseAnswer(documents, outcome), answered: true, answer: answer.text, ...(value && { value }) }
}

/** The default `reason` is `not_found` only if all the selected pages were readable. */
export function createRefusal(documents: DocumentSet, outcome: Outcome, reason?: Answer['reason']): Answer {
  const defaultReason = documents.entries.every(isInUnsupportedLanguage)
    ? 'other_language'
    : hasUnreadablePages(documents)
      ? 'partly_unreadable'
      : 'not_found'
  return { ...createBaseAnswer(documents, outcome), reason: reason ?? defaultReason }
}

export function roundConfidence(probability: number): number {
  return round(Math.min(1, probability), CONFIDENCE_DECIMALS)
}

function isInUnsupportedLanguage({ manifest: { otherLanguage } }: IndexedDocument): boolean {
  return otherLanguage !== undefined && !SUPPORTED_LANGUAGES.includes(otherLanguage)
}

function hasUnreadablePages({ entries, selectedPages }: DocumentSet): boolean {
  return entries.some(
    ({ manifest, pageOffset }) =>
      hasUnreadContent(manifest) ||
      [...manifest.unreadablePages, ...manifest.illegiblePages].some((page) =>
        selectedPages.includes(pageOffset + page),
      ),
  )
}

function createBaseAnswer({ id, entries }: DocumentSet, { confidence, pages, citations }: Outcome): Answer {
  const warnings = entries.flatMap(({ manifest }, index) => {
    const documentWarnings = [
      ...manifest.warnings,
      ...(isInUnsupportedLanguage({ manifest })
        ? ["pinpage doesn't read this document's language well, so answers from it are unreliable."]
        : []),
    ]
    return documentWarnings.map((warning) => (entries.length > 1 ? `File ${index + 1}: ${warning}` : warning))
  })
  return {
    answered: false,
    answer: null,
    reason: null,
    confidence: roundConfidence(confidence),
    pages: uniq([...citations.map(({ page }) => page), ...pages]),
    citations,
    alternatives: [],
    document: id,
    warnings,
  }
}
