import { uniqWith } from 'es-toolkit'
import { getSpanText, type NumberedPage, overlaps, type Span } from '../../../page.ts'
import { quoteSpan } from '../../../text/answer-text.ts'
import { endsSentence } from '../../../text/sentences.ts'
import type { Features } from '../../features.ts'
import { measureOverlap } from '../../query/term-overlap.ts'
import { computeEvidenceFeatures, computeLogit, type EvidenceContext } from '../span-evidence.ts'
import { extendToPassage, isSamePassage, type Sentence, splitSentences } from './extend-to-passage.ts'

export type Section = { page: NumberedPage; span: Span; text: string; features: Features }

const MIN_WORDS = 5
const MAX_HEADING_WORDS = 7
export const SECTION_WEIGHTS = {
  passageProbability: 1.5,
  readerSupport: 1.5,
  sentenceSupport: 0.5,
  sentenceRecall: 1,
  recall: 2.5,
  headingRecall: 1,
  sentenceShare: 1.5,
}

/** The passages around the sentences that retrieval returned, best first. No two are mostly the same words. */
export function findSections(pages: readonly NumberedPage[], context: EvidenceContext): Section[] {
  const sections = pages.flatMap((page) => {
    const passages = context.retrieval.passages.filter((passage) => passage.page === page.number)
    const sentences = splitSentences(page)
    return sentences
      .filter((sentence) => passages.some((passage) => overlaps(passage, sentence)))
      .map((sentence) => createSection(page, sentence, sentences, context))
      .filter(({ span }) => span.to - span.from >= MIN_WORDS)
      .map((section) => ({ ...section, logit: computeLogit(section.features, SECTION_WEIGHTS) }))
  })
  return uniqWith(
    sections.sort((a, b) => b.logit - a.logit),
    (a, b) => a.page === b.page && isSamePassage(a.span, b.span),
  )
}

function createSection(
  page: NumberedPage,
  sentence: Sentence,
  sentences: Sentence[],
  context: EvidenceContext,
): Section {
  const measureRecall = (span: Span): number => measureOverlap(context.query, getSpanText(page.words, span)).recall
  const span = extendToPassage(page, sentence, sentences)
  const members = sentences.filter((other) => overlaps(other, span))
  const { paragraph } = members[0]!
  const heading = paragraph.isHeading
    ? paragraph
    : { from: span.from, to: Math.min(span.to, span.from + MAX_HEADING_WORDS) }
  const wordCount = span.to - span.from
  const sentenceWordCount = members.reduce(
    (count, { from, to }) => count + (endsSentence(page.words, to - 1) ? to - from : 0),
    0,
  )
  const features = {
    ...computeEvidenceFeatures(page, [span], context),
    sentenceSupport: computeEvidenceFeatures(page, [sentence], context).readerSupport!,
    sentenceRecall: measureRecall(sentence),
    recall: measureRecall(span),
    headingRecall: measureRecall(heading),
    hasHeading: Number(paragraph.isHeading),
    sentenceShare: sentenceWordCount / wordCount,
    isCut: Number(members.at(-1)!.paragraph.to > span.to),
  }
  return { page, span, text: quoteSpan(page, span), features }
}
