import { isEqual } from 'es-toolkit'
import type { Labels } from '../datasets/question.ts'
import { extractNumbers, isCorrectAnswer } from './matching.ts'

const MIN_WORD_RECALL = 0.8
const MIN_PHRASE_F1 = 0.6
const EXTRA_WORDS = { passage: 100, listItem: 8 }
const TOLERANCE = { absolute: 0.0051, relative: 0.001 }

/** Whether `answer` is correct by the rule of its label's kind. Undefined if only the page is labelled. */
export function matchesLabels(answer: string, { kind, answers, items = [] }: Labels): boolean | undefined {
  if (kind === 'list' || (answers.length === 0 && items.length > 0))
    return containsParts(answer, items, EXTRA_WORDS.listItem * items.length)
  if (answers.length === 0) return undefined
  if (kind === 'passage') return answers.some((label) => containsParts(answer, [label], EXTRA_WORDS.passage))
  if (kind === 'computed') return answers.some((label) => isNear(answer, Number(label)))
  return isCorrectAnswer(answer, answers) || (kind === 'phrase' && answers.some((label) => isSamePhrase(answer, label)))
}

function splitWords(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []
}

function containsParts(answer: string, parts: readonly string[], maxExtraWords: number): boolean {
  const [words, partWords] = [splitWords(answer), parts.map(splitWords)]
  return (
    words.length <= partWords.flat().length + maxExtraWords &&
    partWords.every((part) => part.filter((word) => words.includes(word)).length >= MIN_WORD_RECALL * part.length)
  )
}

function isNear(answer: string, expected: number): boolean {
  const numbers = extractNumbers(answer).map((digits) => Number(digits.replace(/^\.$/, '0')))
  const tolerance = Math.max(TOLERANCE.absolute, TOLERANCE.relative * Math.abs(expected))
  return numbers.length <= 2 && numbers.some((number) => Math.abs(number - expected) <= tolerance)
}

/** The same numbers, and most of the same words. */
function isSamePhrase(answer: string, label: string): boolean {
  const articles = new Set(['a', 'an', 'the'])
  const [a, b] = [answer, label].map((text) => new Set(splitWords(text)).difference(articles)) as [
    Set<string>,
    Set<string>,
  ]
  const hasSameNumbers = isEqual(new Set(extractNumbers(answer)), new Set(extractNumbers(label)))
  return hasSameNumbers && 2 * a.intersection(b).size >= MIN_PHRASE_F1 * (a.size + b.size)
}
