import { isFunctionWord } from '../../english/lexicon.ts'
import { type LanguageAnalyzer, splitWords } from '../../languages/analyzer.ts'

/** Whether `question` is in the analyzer's language and not in English. A bare label in ASCII counts as English. */
export function isInLanguage(question: string, analyzer: LanguageAnalyzer): boolean {
  // A quoted label is in the document's language in either case.
  const words = splitWords(question.replace(/["“„«][^"”“»]*["”“»]/g, ' '))
  const balance = words.filter(analyzer.isFunctionWord).length - words.filter(isFunctionWord).length
  return balance === 0 ? words.some((word) => /\P{ASCII}/u.test(word)) && !words.some(isFunctionWord) : balance > 0
}
