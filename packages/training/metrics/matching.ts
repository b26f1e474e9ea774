import { isEqual } from 'es-toolkit'
import { distance } from 'fastest-levenshtein'

/** DocVQA's measure: the best similarity to an accepted answer, or 0 where that is under a half. */
export function computeAnls(answer: string | null | undefined, accepted: readonly string[]): number {
  const best = Math.max(0, ...accepted.map((label) => computeSimilarity(answer ?? '', label)))
  return best >= 0.5 ? best : 0
}

/** Whether the answer has an accepted answer's numbers, and nine tenths of its letters. */
export function isCorrectAnswer(answer: string | null | undefined, accepted: readonly string[]): boolean {
  if (!answer) return false
  const numbers = extractNumbers(answer)
  const letters = extractLetters(answer)
  return accepted.some(
    (label) => isEqual(numbers, extractNumbers(label)) && computeSimilarity(letters, extractLetters(label)) >= 0.9,
  )
}

function computeSimilarity(first: string, second: string): number {
  // The library counts UTF-16 units, so each character is first given a single unit.
  const units = new Map<string, string>()
  const getCodeUnit = (character: string): string =>
    units.get(character) ?? units.set(character, String.fromCharCode(units.size)).get(character)!
  const pack = (text: string): string =>
    Array.from(text.toLowerCase().trim().replace(/\s+/g, ' '), getCodeUnit).join('')
  const [a, b] = [pack(first), pack(second)]
  return 1 - distance(a, b) / Math.max(a.length, b.length, 1)
}

// A dash is a minus sign only where no word or bracket comes just before it, unlike that of "2019-20".
const NUMBER = /((?<![\p{L}\p{N}_)])[-−][$€£]?)?(\p{Nd}+(?:,\p{Nd}{3})*)(?:\.(\p{Nd}+))?/gu

/** As normalised strings, which stay exact for numbers of any length. */
export function extractNumbers(text: string): string[] {
  return Array.from(text.matchAll(NUMBER), ([, sign, whole, fraction = '']) => {
    const digits = `${whole!.replaceAll(',', '')}.${fraction}`.normalize('NFKC').replace(/^0+|(?<!0)0+$/g, '')
    return sign && digits !== '.' ? `-${digits}` : digits
  })
}

function extractLetters(text: string): string {
  return text.toLowerCase().replace(/^[^\p{L}\p{N}_]*(?:the|an?)\s|[^\p{L}\p{Nl}\p{No}]/gu, '')
}
