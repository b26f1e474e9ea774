import { meanBy, uniqBy } from 'es-toolkit'
import { dot, softmax } from '../../../matrix.ts'
import type { Features } from '../../features.ts'
import { embedPhrases } from '../../query/embed-phrases.ts'
import type { ReaderContext } from '../reader.ts'
import { computeLogit } from '../span-evidence.ts'
import { compareLists } from './compare-lists.ts'
import { computeListFeatures, type DocumentList, findLists } from './find-lists.ts'

export type RatedList = DocumentList & { text: string; features: Features }

const MAX_EMBEDDED_LISTS = 14
const MAX_EMBEDDED_WORDS = 20
const MAX_EMBEDDED_ITEMS = 2
const MAX_RANKED_LISTS = 6
// These only select the proposals, which the fusion head then scores. Most are rounded from a logistic regression on
// the model-labelled list questions, given the right page. The first four, which find that page, are estimates.
const LIST_WEIGHTS = {
  passageProbability: 1,
  pageProbability: 1.5,
  readerSupport: 2,
  fieldSupport: 0.5,
  labelPrecision: 1.9,
  labelSimilarity: 2.7,
  contextRecall: 0.6,
  recall: 2.8,
  itemSimilarity: 5.5,
  itemCount: 0.3,
  isPair: -1.1,
  isPartial: -0.4,
  lengthDeviation: -1.4,
  entityShare: -1.5,
  typeProbability: 1.9,
  markers: 0.5,
  titles: 0.2,
  lines: -0.4,
  headings: -1.1,
  column: 1.6,
  rowGroup: 1.3,
  matchingRows: 2.8,
  headers: -2,
  inline: 0.4,
  labels: -2.5,
  entities: 1.3,
  names: -1.4,
}

/** The printed lists that best match the query, best first. Their probabilities sum to 1. */
export async function rankLists(context: ReaderContext): Promise<(RatedList & { probability: number })[]> {
  const lists = findLists(context.pages, context.documents.getTables, context).map((list) => ({
    ...list,
    text: list.items.map(({ text }) => text).join('; '),
    features: computeListFeatures(list, context),
  }))
  const shortlist = uniqBy(sortLists(lists), ({ text }) => text).slice(0, MAX_EMBEDDED_LISTS)
  const rated = await addSimilarities(shortlist, context)
  const compared = rated.map((list) => ({ ...list, features: { ...list.features, ...compareLists(list, rated) } }))
  const best = sortLists(compared).slice(0, MAX_RANKED_LISTS)
  const probabilities = softmax(best.map(({ features }) => computeLogit(features, LIST_WEIGHTS)))
  return best.map((list, index) => ({ ...list, probability: probabilities[index]! }))
}

function sortLists(lists: readonly RatedList[]): RatedList[] {
  return lists.toSorted((a, b) => computeLogit(b.features, LIST_WEIGHTS) - computeLogit(a.features, LIST_WEIGHTS))
}

async function addSimilarities(lists: readonly RatedList[], context: ReaderContext): Promise<RatedList[]> {
  const { searchVector, keyPhraseVector } = context.query
  const toPhrase = (text: string): string => text.toLowerCase().split(' ', MAX_EMBEDDED_WORDS).join(' ')
  const sampleItems = ({ items }: RatedList): string[] => items.slice(0, MAX_EMBEDDED_ITEMS).map(({ text }) => text)
  const texts = lists.flatMap((list) => [list.label, list.context, list.text, ...sampleItems(list)])
  const vectors = await embedPhrases(texts.map(toPhrase).filter(Boolean), context)
  const getSimilarity = (text: string, vector: Float32Array): number =>
    text ? dot(vectors.get(toPhrase(text))!, vector) : 0
  return lists.map((list) => ({
    ...list,
    features: {
      ...list.features,
      labelSimilarity: getSimilarity(list.label, searchVector),
      contextSimilarity: getSimilarity(list.context, searchVector),
      itemSimilarity: getSimilarity(list.text, searchVector),
      keyLabelSimilarity: getSimilarity(list.label, keyPhraseVector),
      // Whether an item is an instance of what the question asks for, as "Malta" is of "countries".
      keyItemSimilarity: meanBy(sampleItems(list), (text) => getSimilarity(text, keyPhraseVector)),
    },
  }))
}
