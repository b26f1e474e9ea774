import { stemmer } from 'stemmer'
import { isFunctionWord } from '../english/lexicon.ts'

/** Runs of letters, and numbers with their separators, in lower case and without accents. */
export function tokenize(text: string): string[] {
  const normalized = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase()
  return normalized.match(/\p{L}+|\d+(?:[.,]\d+)*/gu) ?? []
}

/** The fraction of tokens that are function words: about 0.4 in prose, and near 0 in a table or a form. */
export function getFunctionWordRatio(text: string): number {
  const tokens = tokenize(text)
  return tokens.filter(isFunctionWord).length / (tokens.length || 1)
}

/** The stems of the content words, for lexical matching. */
export function extractTerms(text: string): string[] {
  return tokenize(text)
    .filter((token) => !isFunctionWord(token))
    .map(stemToken)
}

/** As `extractTerms`, but a label with only function words, such as "From" or "To", keeps them. */
export function extractLabelTerms(text: string): string[] {
  const terms = extractTerms(text)
  return terms.length > 0 ? terms : tokenize(text)
}

const MAX_CACHED_STEMS = 100_000
const stemCache = new Map<string, string>()

function stemToken(token: string): string {
  if (stemCache.size >= MAX_CACHED_STEMS) stemCache.clear()
  const term = stemCache.get(token) ?? stemmer(token.replaceAll(',', ''))
  stemCache.set(token, term)
  return term
}

/** Only the lower-case letters and digits, for comparing texts. */
export function compactText(text: string): string {
  return tokenize(text).join('').replace(/[.,]/g, '')
}
