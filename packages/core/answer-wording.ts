import type { Answer, Citation } from './answer.ts'

/** An answer as plain-text parts, for an interface to format in its own markup. */
export type Wording = {
  /** The answer, or the sentence that says why there is none. */
  headline: string
  /** Such as "Page 3", where there is a citation. */
  place?: string
  quote?: string
  /** One sentence each for low confidence, alternatives, the nearest pages and warnings. */
  notes: string[]
}

const LOW_CONFIDENCE_THRESHOLD = 0.6
const MAX_NEAREST_PAGES = 3

const REFUSAL_MESSAGES: Record<NonNullable<Answer['reason']>, string> = {
  not_found: 'No answer found.',
  low_confidence: 'No reliable answer found.',
  needs_reasoning: 'No reliable answer found: this question needs counting, arithmetic or judgement.',
  other_language: "No answer found: the document is in a language that pinpage doesn't read well.",
  partly_unreadable: "No answer found, but part of the document couldn't be read.",
}

export function wordAnswer(answer: Answer): Wording {
  const guess = answer.reason === 'low_confidence' ? answer.alternatives[0] : undefined
  const [citation] = (guess ?? answer).citations
  const notes = answer.answered
    ? describeUncertainty(answer)
    : guess
      ? answer.alternatives.slice(1).map(describeAlternative)
      : describeNearestPages(answer)
  const refusal = REFUSAL_MESSAGES[answer.reason ?? 'not_found']
  return {
    headline:
      answer.answer ??
      (guess ? `${refusal} Best guess (${formatPercentage(guess.confidence)}): ${guess.answer}` : refusal),
    place: citation && formatCitationLabel(citation),
    quote: citation?.text || undefined,
    notes: [...(answer.expression ? [`Calculated as ${answer.expression}.`] : []), ...notes, ...answer.warnings],
  }
}

export function formatCitationLabel({ page, location }: Pick<Citation, 'page' | 'location'>): string {
  return location ? `Page ${page} (${location})` : `Page ${page}`
}

function formatPercentage(probability: number): string {
  return `${Math.round(probability * 100)}%`
}

function describeAlternative({ answer, citations }: Answer['alternatives'][number]): string {
  return `It could also be "${answer}" (page ${citations[0]?.page}).`
}

function describeUncertainty({ confidence, citations, alternatives }: Answer): string[] {
  const notes: string[] = []
  if (confidence < LOW_CONFIDENCE_THRESHOLD)
    notes.push(`Not sure (${formatPercentage(confidence)} confident): check the page.`)
  if (citations[0]?.boxes.length === 0) notes.push("This was read from the page's image, and matches none of its text.")
  return [...notes, ...alternatives.map(describeAlternative)]
}

function describeNearestPages({ pages }: Answer): string[] {
  if (pages.length === 0) return []
  return [`Nearest ${pages.length === 1 ? 'page' : 'pages'}: ${pages.slice(0, MAX_NEAREST_PAGES).join(', ')}.`]
}
