import { memoize, uniq } from 'es-toolkit'
import type { Features } from '../../ask/features.ts'
import { dot } from '../../matrix.ts'
import { compactText } from '../../text/terms.ts'
import { parseLocalizedDate } from '../../values/parse-localized-date.ts'
import { isSameAmount } from '../arithmetic.ts'
import { parseQuantity } from '../typed-value.ts'
import type { ExtractContext } from '../weights.ts'
import type { FieldCandidate } from './candidates.ts'

const MAX_SUMMED_AMOUNTS = 60
const MAX_RATES = 8
const DOMAIN = /(?:@|www\.|\/\/)([\w.-]+)\.[a-z]{2,}/i
// The phrase encoder places the legal forms of all its languages near this one.
const LEGAL_FORM = 'ltd'

/** Returns a function that computes the features that compare one of `candidates` with the others, once for each. */
export function createDocumentFeatures(
  candidates: readonly FieldCandidate[],
  context: ExtractContext,
): (candidate: FieldCandidate) => Features {
  const { documents, phraseEncoder } = context
  const keys = new Map(candidates.map((candidate) => [candidate, compactText(candidate.text) || candidate.text]))
  const byKey = Map.groupBy(candidates, (candidate) => keys.get(candidate)!)
  const kindKeys = new Map(
    Array.from(
      Map.groupBy(candidates, ({ kind }) => kind),
      ([kind, group]) => [kind, uniq(group.map((candidate) => keys.get(candidate)!))],
    ),
  )
  const cellKeys = candidates.flatMap((candidate) => (candidate.features.isWhole ? keys.get(candidate)! : [])).join()
  const domains = uniq(candidates.flatMap(({ text }) => DOMAIN.exec(text)?.[1] ?? []))
    .map(compactText)
    .join()
  const legalForm = phraseEncoder.encode(LEGAL_FORM)
  const getAmountFeatures = createAmountFeatures(candidates, context)
  const getDateFeatures = createDateFeatures(candidates, context)

  return memoize((candidate: FieldCandidate) => {
    const { text, kind, page } = candidate
    const [key, words] = [keys.get(candidate)!, text.split(' ')]
    const firstWord = compactText(words[0]!)
    const vector = phraseEncoder.encode(text)
    const isWords = kind === 'name' || kind === 'text'
    const digitCount = text.replace(/\D/g, '').length
    return {
      ...getAmountFeatures(candidate),
      ...getDateFeatures(candidate),
      isFirstPage: Number(page.number === documents.selectedPages[0]),
      occurrences: Math.min(2, Math.log(byKey.get(key)!.length)),
      // A company's name recurs within other cells, such as the footer and the email address.
      mentions: isWords && key.length > 4 ? Math.min(2, Math.log(cellKeys.split(key).length - 1 || 1)) : 0,
      kindRarity: 1 / kindKeys.get(kind)!.length,
      isFirstOfKind: Number(kindKeys.get(kind)![0] === key),
      isLastOfKind: Number(kindKeys.get(kind)!.at(-1) === key),
      isInDomain: Number(kind === 'name' && firstWord.length > 3 && domains.includes(firstWord)),
      isKnownLabel: dot(vector, vector),
      legalForm:
        isWords && words.length > 1
          ? Math.max(0, dot(legalForm, phraseEncoder.encode(words.at(-1)!.replaceAll('.', ''))))
          : 0,
      isUpperCase: Number(/^\P{Ll}*\p{Lu}\P{Ll}*$/u.test(text)),
      digitCount: Math.log1p(digitCount) / 2,
      digitShare: digitCount / text.length,
      hasCents: Number(/\d[.,]\d\d(?![\d.,/])/.test(text)),
      hasColon: Number(text.includes(':')),
    }
  })
}

/** An amount's size, and its role in the sums and percentages that the printed amounts satisfy. */
function createAmountFeatures(
  candidates: readonly FieldCandidate[],
  { documents }: ExtractContext,
): (candidate: FieldCandidate) => Features {
  const parseAmount = ({ text, page }: FieldCandidate): number =>
    Math.abs(parseQuantity(text, documents.getConventions(page.number))?.amount ?? 0)
  const listAmounts = (kind: FieldCandidate['kind']): number[] =>
    uniq(candidates.filter((candidate) => candidate.kind === kind).map(parseAmount)).filter(Boolean)
  const largest = listAmounts('amount')
    .sort((a, b) => b - a)
    .slice(0, MAX_SUMMED_AMOUNTS)
  const rates = listAmounts('percentage').slice(0, MAX_RATES)
  const findAmount = (amount: number): number[] => largest.filter((other) => isSameAmount(amount, other))
  const sums = largest.flatMap((larger, index) =>
    largest
      .slice(index + 1)
      .flatMap((smaller) => findAmount(larger + smaller).map((result) => ({ larger, smaller, result }))),
  )
  const percentages = largest.flatMap((base) =>
    rates.flatMap((rate) => (rate < 100 ? findAmount((base * rate) / 100) : []).map((part) => ({ base, part }))),
  )
  // A sum whose smaller term is a printed percentage of the larger one is seldom a coincidence.
  const surcharges = sums.filter(({ larger, smaller }) =>
    percentages.some(({ base, part }) => base === larger && part === smaller),
  )
  return (candidate): Features => {
    const amount = candidate.kind === 'amount' ? parseAmount(candidate) : 0
    if (amount === 0) return {}
    const hasRole = <Equation>(equations: readonly Equation[], role: keyof Equation): number =>
      Number(equations.some((equation) => equation[role] === amount))
    return {
      magnitude: amount / largest[0]!,
      isLargest: Number(amount === largest[0]),
      isSum: hasRole(sums, 'result'),
      isLargerSummand: hasRole(sums, 'larger'),
      isSmallerSummand: hasRole(sums, 'smaller'),
      isPercentageBase: hasRole(percentages, 'base'),
      isPercentagePart: hasRole(percentages, 'part'),
      isSurchargedSum: hasRole(surcharges, 'result'),
    }
  }
}

/** A date's position among the distinct dates, from -1 for the earliest to 1 for the latest. */
function createDateFeatures(
  candidates: readonly FieldCandidate[],
  { documents }: ExtractContext,
): (candidate: FieldCandidate) => Features {
  const parseDate = ({ kind, text, page }: FieldCandidate): string | undefined =>
    kind === 'date' ? parseLocalizedDate(text, documents.getConventions(page.number).dateOrder)?.date : undefined
  const dates = uniq(candidates.flatMap((candidate) => parseDate(candidate) ?? [])).sort()
  return (candidate): Features => {
    const date = parseDate(candidate)
    if (!date) return {}
    return { isFullDate: 1, dateRank: dates.length > 1 ? (2 * dates.indexOf(date)) / (dates.length - 1) - 1 : 0 }
  }
}
