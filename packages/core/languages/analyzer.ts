import { memoize } from 'es-toolkit'
import { LRUCache } from 'lru-cache'
import { isFunctionWord } from '../english/lexicon.ts'
import { extractLabelTerms, extractTerms } from '../text/terms.ts'

/** Converts text to the terms of a search index. */
export type Analyzer = {
  /** The stems of the content words. */
  extractTerms(text: string): string[]
  /** As `extractTerms`, but a label with only function words keeps them. */
  extractLabelTerms(text: string): string[]
}

export type LanguageAnalyzer = Analyzer & {
  /** An ISO 639-3 code. */
  language: string
  /** Whether a lower-case word is a function word of `language`. */
  isFunctionWord(word: string): boolean
  /** In lower case. English function words are removed too, because a question may be in English. */
  extractContentWords(text: string): string[]
}

export const ENGLISH_ANALYZER: Analyzer = { extractTerms, extractLabelTerms }

const WORD = /[\p{L}\p{M}]+|\d+(?:[.,]\d+)*/gu
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u
// The accents of Latin, Greek and Cyrillic letters. In other scripts a mark may be a vowel.
const ACCENT = /[\u0300-\u036f]/g
const MAX_CACHED_STEMS = 50_000
// A stemmer's time may be superlinear in the length of a word.
const MAX_WORD_LENGTH = 64

/** Lower-case words and numbers. A script without spaces is segmented with ICU's dictionaries. */
export function splitWords(text: string): string[] {
  return (text.normalize('NFKC').toLowerCase().match(WORD) ?? []).flatMap((run) =>
    UNSPACED_SCRIPT.test(run) ? Array.from(getSegmenter().segment(run), ({ segment }) => segment) : run,
  )
}

const getSegmenter = memoize(() => new Intl.Segmenter('und', { granularity: 'word' }))

/** `language` is an ISO 639-3 code. Without a Snowball stemmer or a stop list for it, that step is skipped. */
export const loadAnalyzer: (language: string) => Promise<LanguageAnalyzer> = memoize(async (language: string) => {
  const [stem, functionWords] = await Promise.all([loadStemmer(language), loadFunctionWords(language)])
  const terms = new LRUCache<string, string>({
    max: MAX_CACHED_STEMS,
    memoMethod: (word) =>
      /^\d/.test(word) ? word.replace(/[.,]/g, '') : stem(word).normalize('NFD').replace(ACCENT, ''),
  })
  const toTerm = (word: string): string => terms.memo(word.slice(0, MAX_WORD_LENGTH))
  const extractContentWords = (text: string): string[] =>
    splitWords(text).filter((word) => !functionWords.has(word) && !isFunctionWord(word))
  return {
    language,
    isFunctionWord: (word: string) => functionWords.has(word),
    extractContentWords,
    extractTerms: (text: string) => extractContentWords(text).map(toTerm),
    extractLabelTerms(text: string) {
      const words = extractContentWords(text)
      return (words.length > 0 ? words : splitWords(text)).map(toTerm)
    },
  }
})

async function loadStemmer(language: string): Promise<(word: string) => string> {
  const snowball = await import('snowball-stemmers')
  const name = new Intl.DisplayNames('en', { type: 'language' }).of(language)!.toLowerCase()
  // "Norwegian Bokmål" has the algorithm "norwegian".
  const algorithm = snowball.algorithms().find((candidate) => name.split(' ').includes(candidate))
  const stemmer = algorithm ? snowball.newStemmer(algorithm) : undefined
  return (word) => stemmer?.stem(word) ?? word
}

async function loadFunctionWords(language: string): Promise<Set<string>> {
  const lists = await import('stopword')
  // The package names some lists by macrolanguage: "zho", where the detector reports "cmn".
  const toTag = (code: string): string => new Intl.Locale(code).language
  const [, words] = Object.entries(lists).find(([code]) => code.length === 3 && toTag(code) === toTag(language)) ?? []
  return new Set(Array.isArray(words) ? words : [])
}
