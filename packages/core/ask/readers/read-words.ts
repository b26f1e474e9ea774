import type { TextReading } from '../../ports/encoders.ts'
import type { AskContext } from '../context.ts'
import type { Query } from '../query/query.ts'

/**
 * Runs the text reader, which knows only English. In another language it still matches the question's words and reads
 * names and numbers. So each word that corresponds to one of the question's is replaced with it, and all words are
 * transliterated to ASCII. Word indexes don't change, so answers keep the document's spelling.
 */
export async function readWords(
  passages: string[][],
  { query, engine, signal }: Pick<AskContext, 'engine' | 'signal'> & { query: Query },
): Promise<TextReading[]> {
  const { text, analyzer, gloss } = query
  if (!analyzer || !gloss) return engine.encoders.readTexts({ question: text, passages }, { signal })
  const { default: toAscii } = await import('any-ascii')
  const transliterate = (value: string): string => value.replace(/[\p{L}\p{M}]+/gu, (run) => toAscii(run))
  const glossWord = (word: string): string =>
    transliterate(
      word.replace(/[\p{L}\p{M}]+/gu, (run) => gloss.words.get(analyzer.extractTerms(run).join(' ')) ?? run),
    )
  const input = { question: transliterate(gloss.question), passages: passages.map((words) => words.map(glossWord)) }
  return engine.encoders.readTexts(input, { signal })
}
