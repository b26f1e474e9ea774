import { countBy, uniq } from 'es-toolkit'
import { expandNumberAbbreviations } from '../../../english/document-text.ts'
import { dot } from '../../../matrix.ts'
import { type Field, getSpanText, getSpanWords, type NumberedPage, type Span } from '../../../page.ts'
import { findEntities } from '../../../values/entities.ts'
import type { EngineContext } from '../../context.ts'
import { embedPhrases } from '../../query/embed-phrases.ts'
import type { Query } from '../../query/query.ts'
import { getTypeProbability } from '../../query/question-types.ts'
import { measureOverlap, type Overlap } from '../../query/term-overlap.ts'

export type LabelMatch = Overlap & {
  text: string
  /** The cosine similarity between the label and the query's key phrase. */
  similarity: number
  /** How many of the page's fields have this label: one in a form, many in a table. */
  fieldCount: number
}

export type FieldMatch = {
  page: NumberedPage
  field: Field
  left: LabelMatch
  above: LabelMatch
  /** The recall of the query's terms in both labels together. */
  recall: number
  /** The same, including the heading of the field's rows. */
  recallWithSection: number
  score: number
}

const MAX_EMBEDDED_LABELS = 64
const MAX_EMBEDDED_WORDS = 6
const MAX_VALUE_WORDS = 40
const MAX_MATCHES = 200
const EXPECTED_TYPE_BONUS = 0.6
const HEADER_PENALTY = 0.3
const PAGE_RANK_PENALTY = 0.06

/** The fields of `pages`, in descending order of how well their labels and value types match the query. */
export async function matchFields(
  pages: readonly NumberedPage[],
  query: Query,
  context: EngineContext,
): Promise<FieldMatch[]> {
  const matches = pages.flatMap((page) => matchLabelTerms(page, query))
  const labels = matches.flatMap(({ left, above }) => [left, above])
  const embeddable = labels
    .filter(
      ({ text, recall }) =>
        /\p{L}{2}/u.test(text) && (recall > 0 || (!/\d/.test(text) && text.split(' ').length <= MAX_EMBEDDED_WORDS)),
    )
    .sort((a, b) => b.recall - a.recall)
  const texts = uniq(embeddable.map(({ text }) => text.toLowerCase())).slice(0, MAX_EMBEDDED_LABELS)
  const vectors = await embedPhrases(texts, context)
  for (const label of new Set(labels)) {
    const vector = vectors.get(label.text.toLowerCase())
    if (vector) label.similarity = Math.max(0, dot(vector, query.keyPhraseVector))
  }
  for (const match of matches) {
    const { left, above, recall, recallWithSection, page } = match
    match.score =
      (2 * recall + recallWithSection) / 3 +
      Math.max(getLabelScore(left), 0.9 * getLabelScore(above)) -
      PAGE_RANK_PENALTY * pages.indexOf(page)
  }
  const topMatches = matches.sort((a, b) => b.score - a.score).slice(0, MAX_MATCHES)
  for (const match of topMatches) match.score += getValueScore(match, query)
  return topMatches.sort((a, b) => b.score - a.score)
}

/** Rewards a value of the expected type, and penalises one that is only the next column header. */
function getValueScore({ page, field }: FieldMatch, query: Query): number {
  const words = getValueWords(page, field)
  const kinds = findEntities(words).map(({ kind }) => kind)
  const hasLetters = /\p{L}{2}/u.test(words.join(''))
  const typeProbability = Math.max(
    hasLetters ? getTypeProbability('words', query) : 0,
    ...kinds.map((kind) => getTypeProbability(kind, query)),
  )
  const isHeader =
    kinds.length === 0 && field.left && isLabel(page, 'above', field.value) && isLabel(page, 'above', field.left)
  return EXPECTED_TYPE_BONUS * typeProbability - (isHeader ? HEADER_PENALTY : 0)
}

/** Whether the span is the label on that `side` of any field of the page. */
export function isLabel({ fields }: NumberedPage, side: 'left' | 'above', { from }: Span): boolean {
  return fields.some(({ left, above }) => (side === 'left' ? left : above.at(-1))?.from === from)
}

export function getValueWords(page: NumberedPage, { value, wrapped = [] }: Field): string[] {
  return [value, ...wrapped].flatMap((span) => getSpanWords(page, span))
}

export function selectBetterLabel({ left, above }: FieldMatch): LabelMatch {
  return !left.text || (above.text && getLabelScore(above) > getLabelScore(left)) ? above : left
}

function getLabelScore({ similarity, precision, recall }: LabelMatch): number {
  return similarity + 0.3 * precision * Math.sqrt(recall)
}

/** The fields of `page` with their labels' term overlap, which needs no model. `similarity` and `score` are 0. */
export function matchLabelTerms(page: NumberedPage, query: Query): FieldMatch[] {
  const labelledFields = page.fields
    .filter(
      ({ value }) => value.to - value.from <= MAX_VALUE_WORDS && /[\p{L}\d]/u.test(getSpanText(page.words, value)),
    )
    .map((field) => ({
      field,
      left: getLabelText(page, field.rowLabel ?? [field.left]),
      above: field.inheritedHeader ? normaliseLabel(field.inheritedHeader) : getLabelText(page, field.above),
    }))
  // The space keeps a label such as "constructor" from colliding with Object's properties.
  const fieldCounts = countBy(
    labelledFields.flatMap(({ left, above }) => [left, above]),
    (text) => ` ${text}`,
  )
  const labels = new Map<string, LabelMatch>()
  const matchLabel = (text: string): LabelMatch => {
    const fieldCount = text ? fieldCounts[` ${text}`]! : 0
    if (!labels.has(text)) labels.set(text, { text, ...measureOverlap(query, text), similarity: 0, fieldCount })
    return labels.get(text)!
  }
  return labelledFields.map(({ field, ...texts }) => {
    const [left, above] = [matchLabel(texts.left), matchLabel(texts.above)]
    const bothLabels = `${left.text} ${above.text}`
    const recall =
      left.recall > 0 && above.recall > 0 ? measureOverlap(query, bothLabels).recall : left.recall + above.recall
    const recallWithSection =
      field.section && recall > 0
        ? measureOverlap(query, `${getLabelText(page, [field.section])} ${bothLabels}`).recall
        : recall
    return { page, field, left, above, recall, recallWithSection, score: 0 }
  })
}

function getLabelText({ words }: NumberedPage, spans: readonly (Span | undefined)[]): string {
  return normaliseLabel(spans.map((span) => (span ? getSpanText(words, span) : '')).join(' '))
}

function normaliseLabel(text: string): string {
  return expandNumberAbbreviations(text)
    .replace(/[ :]+$/, '')
    .replace(/ +/g, ' ')
    .trim()
}
