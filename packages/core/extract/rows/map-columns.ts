import { meanBy, sortBy, sum, uniq } from 'es-toolkit'
import type { Features } from '../../ask/features.ts'
import { findProduct, type Relation } from '../arithmetic.ts'
import { applyHead, type Head } from '../head.ts'
import { comparePhrases, type Phrase, type Target } from '../phrases.ts'
import type { ScalarProperty } from '../schema.ts'
import { parseQuantity, toTypedValue } from '../typed-value.ts'
import { isNumericKind } from '../value-kinds.ts'
import type { ExtractContext } from '../weights.ts'
import type { Section } from './sections.ts'

/** The column of one property. `column` is undefined if the section has none. */
export type ColumnChoice = { column?: number; probability: number }

/** The column head's input: for each property, a row for each column and then one for "no column". */
export type ColumnBatch = { section: Section; product?: Relation; rows: Features[][] }

const SAMPLE_ROW_COUNT = 30

export function createColumnBatch(
  section: Section,
  { targets, labels }: { targets: readonly Target<ScalarProperty>[]; labels: ReadonlyMap<string, Phrase> },
  { documents }: ExtractContext,
): ColumnBatch {
  const conventions = documents.getConventions(section.body[0]![0]!.page.number)
  const sample = section.rows.slice(0, SAMPLE_ROW_COUNT)
  const product = findProduct(
    sample.map((row) => row.map((cell) => cell && parseQuantity(cell.text, conventions)?.amount)),
  )
  const columns = section.headings.map((heading, index) => {
    const cells = sample.flatMap((row) => row[index] ?? [])
    const getShare = (predicate: (cell: (typeof cells)[number]) => number | boolean): number =>
      meanBy(cells, (cell) => Number(predicate(cell))) || 0
    const letterCount = getShare(({ text }) => text.replace(/\P{L}/gu, '').length)
    const similarities = targets.map((target) => comparePhrases(target, labels.get(heading)))
    return { heading, cells, getShare, letterCount, similarities, numeric: getShare(({ kind }) => isNumericKind(kind)) }
  })
  const lastNumeric = columns.findLastIndex(({ numeric }) => numeric > 0.5)
  const longest = Math.max(...columns.map(({ letterCount }) => letterCount))
  const rows = targets.map(({ tags, property }, targetIndex) => {
    const best = Math.max(...columns.map(({ similarities }) => similarities[targetIndex]!.overall))
    const columnRows = columns.map(({ heading, cells, getShare, letterCount, similarities, numeric }, index) => {
      const similarity = similarities[targetIndex]!
      const kindMatch = getShare(({ kind }) => tags[kind])
      const isWords = getShare(({ kind }) => kind === 'name' || kind === 'text' || kind === 'address')
      const [expectsNumber, expectsWords] = [Math.max(tags.amount, tags.number), Math.max(tags.text, tags.name)]
      const role = product?.columns.indexOf(index) ?? -1
      return {
        ...similarity,
        similarityGap: best - similarity.overall,
        // Another property matches this heading better.
        rivalGap: Math.max(...similarities.map(({ overall }) => overall)) - similarity.overall,
        kindMatch,
        unnamedKindMatch: heading ? 0 : kindMatch,
        groupMatch: numeric * expectsNumber + isWords * expectsWords,
        groupMismatch: numeric * expectsWords + isWords * Math.max(expectsNumber, tags.date),
        longestText: tags.text * Number(letterCount === longest),
        lastResult: tags.result * Number(index === lastNumeric),
        productMatch: role === 2 ? tags.result : role >= 0 ? tags.factor : 0,
        productMismatch: role === 2 ? tags.factor : role >= 0 ? tags.result : 0,
        isEmpty: Number(cells.length === 0),
        fill: cells.length / sample.length,
        distinct: uniq(cells.map(({ text }) => text)).length / (cells.length || 1),
        typeMismatch: getShare(({ text }) => !toTypedValue(text, property, conventions)),
      }
    })
    return [...columnRows, { isAbsent: 1, unnamedAbsent: Number(section.headings.every((heading) => !heading)) }]
  })
  return { section, product, rows }
}

/** A choice for each property. In descending order of probability, each takes a column from the rest. */
export function mapColumns({ section, rows }: ColumnBatch, head: Head): ColumnChoice[] {
  const distributions = rows.map((features) => applyHead(head, features))
  const absentIndex = section.headings.length
  const choices: ColumnChoice[] = []
  const order = sortBy([...distributions.entries()], [([, values]) => -Math.max(...values.slice(0, absentIndex))])
  for (const [index, distribution] of order) {
    const remaining = distribution.map((probability, column) => {
      const claim = choices.find((choice) => choice?.column === column)
      // The head is fitted on strings, which any text fits.
      const typeFactor = 1 - (rows[index]![column]!.typeMismatch ?? 0) ** 2
      return { column, isFree: !claim, probability: probability * typeFactor * (1 - (claim?.probability ?? 0)) }
    })
    const [best] = sortBy(
      remaining.filter(({ isFree }) => isFree),
      [({ probability }) => -probability],
    )
    choices[index] = {
      column: best!.column === absentIndex ? undefined : best!.column,
      probability: best!.probability / (sum(remaining.map(({ probability }) => probability)) || 1),
    }
  }
  return choices
}
