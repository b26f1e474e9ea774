import { maxBy } from 'es-toolkit'
import { distance } from 'fastest-levenshtein'
import type { GeneratedAnswer } from '../../../ports/encoders.ts'
import { quoteSpan } from '../../../text/answer-text.ts'
import { compactText } from '../../../text/terms.ts'
import type { CandidateAnswer, Proposal } from '../../candidate.ts'
import type { Query } from '../../query/query.ts'
import { isKindPlausible } from '../../query/question-kind.ts'
import { extendToPassage } from '../sections/extend-to-passage.ts'
import { toScore } from '../span-evidence.ts'
import { computeSpanFeatures, getSpanLogit } from '../span-logits.ts'
import { type LocatedText, locateAnswer } from './locate-answer.ts'
import { listBestSpans } from './propose-pointer-spans.ts'
import { CELL_SEPARATOR, LINE_SEPARATOR, type Window } from './render-window.ts'

/** `probability` is the reader's, given that the window has an answer. */
type Interpretation = CandidateAnswer & LocatedText & { probability: number; isExact?: boolean }
type Interpret = (output: GeneratedAnswer, window: Window) => Interpretation | undefined

const MAX_EVIDENCE_WORDS = 120
const MIN_SIMILARITY = 0.6
const MIN_LOG_PROBABILITY = -10
const ITEM_SEPARATOR = new RegExp(`[${CELL_SEPARATOR}${LINE_SEPARATOR}]|[,;] (?:and |or )?`, 'u')

const INTERPRETERS = {
  span: locateGenerated,
  'yes-no'(output, window) {
    const evidence = /^(yes|no)$/i.test(output.text) ? findEvidence(output, window) : locateEvidence(output, window)
    const [text, probability] = output.yes > 0.5 ? ['Yes', output.yes] : ['No', 1 - output.yes]
    return evidence && { ...evidence, kind: 'yes-no', text, probability }
  },
  list(output, window) {
    const parts = output.text.split(ITEM_SEPARATOR).map((part) => part.trim())
    const items = parts.flatMap((text) => (text && locateExact({ ...output, text }, window)) || [])
    if (items.length < 2) return undefined
    const text = items.map((item) => item.text).join('; ')
    return { ...items[0]!, kind: 'list', items, text, probability: Math.exp(output.logProbability) }
  },
  passage(output, window) {
    const evidence = locateEvidence(output, window)
    if (!evidence) return undefined
    const { page, windowSpan } = evidence
    const span = extendToPassage(page, evidence.span)
    const probability = Math.exp(output.logProbability)
    return { kind: 'passage', page, span, windowSpan, text: quoteSpan(page, span), probability }
  },
} satisfies Partial<Record<Proposal['kind'], Interpret>>

/** The decoder's answer in the page's own words, as each kind that the query plausibly asks for. */
export function proposeGenerated(output: GeneratedAnswer, window: Window, query: Query): Proposal[] {
  const kinds = Object.keys(INTERPRETERS) as (keyof typeof INTERPRETERS)[]
  return kinds
    .filter((kind) => kind === 'span' || isKindPlausible(query, kind))
    .flatMap((kind): Interpretation | [] => INTERPRETERS[kind](output, window) ?? [])
    .map(({ windowSpan, probability, isExact = true, ...answer }) => ({
      ...answer,
      source: 'generated',
      score: toScore(probability * (1 - output.unanswerable) * query.kindProbabilities[answer.kind]),
      features: {
        ...computeSpanFeatures(output, windowSpan),
        probability,
        logProbability: Math.max(Math.log(probability), MIN_LOG_PROBABILITY),
        minProbability: answer.kind === 'yes-no' ? probability : Math.exp(output.minLogProbability),
        isExact: Number(isExact),
      },
    }))
}

function locateGenerated(output: GeneratedAnswer, window: Window): Interpretation | undefined {
  if (!output.text) return undefined
  const answer = { kind: 'span', probability: Math.exp(output.logProbability) } as const
  const exact = locateExact(output, window)
  if (exact) return { ...exact, ...answer }
  // T5 drops the characters that its vocabulary lacks, and corrects misspellings. The page's spelling is kept.
  const getSimilarity = (other: LocatedText): number => {
    const [a, b] = [compactText(output.text), compactText(other.text)]
    return 1 - distance(a, b) / Math.max(a.length, b.length, 1)
  }
  const nearest = maxBy(listBestSpans(output, window), getSimilarity)
  return nearest && getSimilarity(nearest) >= MIN_SIMILARITY ? { ...nearest, ...answer, isExact: false } : undefined
}

/** The occurrence of the generated text that the pointer head prefers. */
function locateExact(output: GeneratedAnswer, window: Window): LocatedText | undefined {
  return maxBy(locateAnswer(output.text, window), ({ windowSpan }) => getSpanLogit(output, windowSpan))
}

function locateEvidence(output: GeneratedAnswer, window: Window): LocatedText | undefined {
  return locateGenerated(output, window) ?? findEvidence(output, window)
}

function findEvidence(output: GeneratedAnswer, window: Window): LocatedText | undefined {
  return listBestSpans(output, window, MAX_EVIDENCE_WORDS)[0]
}
