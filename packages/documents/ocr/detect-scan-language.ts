import { loadAnalyzer, splitWords } from '../../core/languages/analyzer.ts'
import { detectOtherLanguage } from '../../core/text/language.ts'

// For these, Tesseract's code is the ISO 639-3 code.
const LATIN_LANGUAGES = ['deu', 'fra', 'spa', 'ita', 'por', 'nld']
// Distinguishes text in a language from a list of names that resembles it.
const MIN_FUNCTION_WORD_RATIO = 0.1
const MIN_WORD_COUNT = 8
// The English model reads many small Cyrillic letters as Latin capitals: "товар" becomes "ToBap".
const MIN_MIXED_CASE_RATIO = 0.3

/** Tesseract's codes for a page whose `words`, as the English model read them, are evidently in another language. */
export async function detectScanLanguages(words: readonly { text: string }[]): Promise<string | undefined> {
  const longWords = words.filter(({ text }) => /\p{L}{4}/u.test(text))
  if (longWords.length < MIN_WORD_COUNT) return undefined
  const mixedCaseWords = longWords.filter(({ text }) => /\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}/u.test(text))
  if (mixedCaseWords.length >= MIN_MIXED_CASE_RATIO * longWords.length) return 'rus+eng'

  const text = words.map((word) => word.text).join(' ')
  const language = await detectOtherLanguage(text)
  if (!language || !LATIN_LANGUAGES.includes(language)) return undefined
  const { isFunctionWord } = await loadAnalyzer(language)
  const tokens = splitWords(text).filter((token) => /^\p{L}{2}/u.test(token))
  return tokens.filter(isFunctionWord).length >= MIN_FUNCTION_WORD_RATIO * tokens.length ? language : undefined
}
