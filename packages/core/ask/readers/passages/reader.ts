import { isEqual } from 'es-toolkit'
import { dedupeSpans, getSpanWords, type Span } from '../../../page.ts'
import type { TextReading } from '../../../ports/encoders.ts'
import { findEntities, findNames } from '../../../values/entities.ts'
import { locateSpan, type Proposal } from '../../candidate.ts'
import { qualifyFeatureNames } from '../../features.ts'
import { selectTopPassages } from '../../retrieval/top-results.ts'
import { readWords } from '../read-words.ts'
import { type Reader, type ReaderContext, STAGE_COSTS } from '../reader.ts'
import { computeSpanFeatures, findBestSpans, getSpanLogit, SPAN_FEATURE_NAMES } from '../span-logits.ts'
import { expandToEntities, expandToSentences } from './expand-span.ts'

// Per passage, for each of: the text reader's own spans, entities and names.
const MAX_SPANS = 3

/** Proposes the text reader's answers from the top passages, and the entities and names that it scores highest. */
export const passageReader: Reader = {
  name: 'passages',
  cost: STAGE_COSTS.text,
  sources: ['passage'],
  featureNames: qualifyFeatureNames('passage', SPAN_FEATURE_NAMES, 'chance prior relevance isName'),
  isApplicable: ({ retrieval }) => retrieval.passages.length > 0,
  proposeCandidates: readPassages,
}

async function readPassages({ query, retrieval, pages, engine, signal }: ReaderContext): Promise<Proposal[]> {
  const windows = selectTopPassages(retrieval).map((passage) => {
    const page = pages.find(({ number }) => number === passage.page)!
    const window = expandToSentences(passage, page)
    return { passage, page, offset: window.from, words: getSpanWords(page, window) }
  })
  const passages = windows.map(({ words }) => words)
  const readings = await readWords(passages, { query, engine, signal })
  return windows.flatMap(({ passage, page, offset, words }, index) => {
    const names = findNames(words)
    return selectSpans(readings[index]!, words, names).map((span): Proposal => {
      const features = computeSpanFeatures(readings[index]!, span)
      return {
        kind: 'span',
        source: 'passage',
        ...locateSpan(page, { from: offset + span.from, to: offset + span.to }),
        score: features.share * features.overNone * Math.sqrt(passage.probability),
        features: {
          ...features,
          chance: passage.probability,
          prior: passage.prior,
          relevance: passage.relevance / 10,
          isName: Number(names.some((name) => isEqual(name, span))),
        },
      }
    })
  })
}

function selectSpans(reading: TextReading, words: readonly string[], names: readonly Span[]): Span[] {
  const entities = findEntities(words)
  const bestSpans = dedupeSpans(findBestSpans(reading).map((span) => expandToEntities(span, entities)))
  const selectTop = (spans: readonly Span[]): Span[] =>
    spans.toSorted((a, b) => getSpanLogit(reading, b) - getSpanLogit(reading, a)).slice(0, MAX_SPANS)
  return dedupeSpans([...bestSpans.slice(0, MAX_SPANS), ...selectTop(entities), ...selectTop(names)])
}
