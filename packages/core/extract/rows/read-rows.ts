import { maxBy, mean, median, sum, sumBy } from 'es-toolkit'
import { createCitation } from '../../ask/decision/citation.ts'
import type { Features } from '../../ask/features.ts'
import { PinpageError } from '../../errors.ts'
import { compactText } from '../../text/terms.ts'
import type { ArrayReading, Reading } from '../extraction.ts'
import { applyHead } from '../head.ts'
import { comparePhrases, createTargets, encodeLabels } from '../phrases.ts'
import type { TableProperty } from '../schema.ts'
import { AMBIGUITY_FACTOR, toTypedValue } from '../typed-value.ts'
import type { ExtractContext } from '../weights.ts'
import { loadGrids } from './grids.ts'
import { getColumnGroup, getKindGroup } from './item-rows.ts'
import { type ColumnBatch, type ColumnChoice, createColumnBatch, mapColumns } from './map-columns.ts'
import { findSections, type Section } from './sections.ts'

/** A section with its columns mapped to the properties. `features` is the section head's input. */
export type MappedSection = { batch: ColumnBatch; choices: ColumnChoice[]; features: Features }

export const MAX_TABLE_PAGES = 500
const MAX_DENSE_LABELS = 40
// Multiplies the confidence of a cell whose kind differs from its column's, or that OCR is unsure of.
const ODD_CELL_FACTOR = 0.6
const MIN_OCR_CONFIDENCE = 0.8

/** Every interpretation of the selected pages' tables. It is computed once, for all arrays. */
export async function loadSections(context: ExtractContext): Promise<Section[]> {
  const { selectedPages } = context.documents
  if (selectedPages.length > MAX_TABLE_PAGES) {
    const message = `An array is read from at most ${MAX_TABLE_PAGES} pages, received ${selectedPages.length}. Set "pages".`
    throw new PinpageError('too_large', message)
  }
  return (await loadGrids(context)).flatMap((grid) => findSections(grid, context))
}

/** The rows of the section that fits `property` best, and of the sections that continue it. */
export async function readRows(
  property: TableProperty,
  sections: readonly Section[],
  context: ExtractContext,
): Promise<ArrayReading> {
  const mapped = await mapSections(property, sections, context)
  const probabilities = applyHead(context.heads.section, [...mapped.map(({ features }) => features), { isAbsent: 1 }])
  const absent = probabilities.at(-1)!
  const bestIndex = maxBy([...mapped.keys()], (index) => probabilities[index]!)
  if (bestIndex === undefined || absent > 0.5) return { rows: [], confidence: absent }

  const parts = listContinuations(mapped[bestIndex]!, mapped)
  const partKeys = new Set(parts.flatMap(listCellKeys))
  // A value's support is the probability of all interpretations that give it.
  const support = new Map<string, number>()
  let tableProbability = 0
  for (const [index, section] of mapped.entries()) {
    const keys = new Set(listCellKeys(section))
    if (keys.intersection(partKeys).size < keys.size / 2) continue
    tableProbability += probabilities[index]!
    for (const key of keys) support.set(key, (support.get(key) ?? 0) + probabilities[index]!)
  }
  const rows = parts.flatMap((part) => {
    const keys = listCellKeys(part)
    const partSupport = Math.max(...keys.slice(0, 100).map((key) => support.get(key)!))
    const getSupport = (key: string): number => (tableProbability * support.get(key)!) / (partSupport || 1)
    return readSection(part, { property, getSupport }, context)
  })
  const cells = rows.flat().filter(({ value }) => value !== null)
  return { rows, confidence: mean(cells.map(({ confidence }) => confidence)) || 0 }
}

export async function mapSections(
  property: TableProperty,
  sections: readonly Section[],
  context: ExtractContext,
): Promise<MappedSection[]> {
  const [[table], targets] = await Promise.all([
    createTargets([property], context),
    createTargets(property.columns, context),
  ])
  const labels = await encodeLabels(
    sections.flatMap(({ headings, caption }) => [...headings, caption]),
    { targets: [table!, ...targets], denseCount: MAX_DENSE_LABELS },
    context,
  )
  const mapped = sections.map((section) => {
    const batch = createColumnBatch(section, { targets, labels }, context)
    const choices = mapColumns(batch, context.heads.column)
    const { rows, headings, caption, grid } = section
    const getMean = (name: string): number =>
      mean(choices.map(({ column }, index) => (column === undefined ? 0 : batch.rows[index]![column]![name]!)))
    const found = choices.map(({ column, probability }) => (column === undefined ? 0 : probability))
    const filledCount = sumBy(rows, (row) => choices.filter(({ column }) => row[column ?? -1]).length)
    const features = {
      coverage: mean(found),
      minCoverage: Math.min(...found),
      similarity: getMean('overall'),
      kindMatch: getMean('kindMatch'),
      groupMatch: getMean('groupMatch'),
      fill: getMean('fill'),
      cellCount: Math.min(4, Math.log1p(filledCount)) / 2,
      isSingleRow: Number(rows.length === 1),
      usedColumns: found.filter(Boolean).length / headings.length,
      hasProduct: Number(batch.product !== undefined),
      isStored: Number(grid.source === 'table'),
      isUnnamed: Number(headings.every((heading) => !heading)),
      nameSimilarity: Math.max(
        ...[caption, ...headings].map((text) => comparePhrases(table!, labels.get(text)).overall),
      ),
      // A form's labels end in colons.
      colonShare: mean(rows.map((row) => Number(row.some((cell) => cell?.text.endsWith(':'))))),
      purity: mean(choices.map(({ column }) => getPurity(section, column))),
    }
    return { batch, choices, features }
  })
  return mapped.filter((section) => listCellKeys(section).length > 0)
}

/** The fraction of a column's cells that are of its usual kind. */
function getPurity({ rows }: Section, column: number | undefined): number {
  if (column === undefined) return 0
  const group = getColumnGroup(rows, column)
  const matches = rows.flatMap((row) => (row[column] ? [Number(getKindGroup(row[column].kind) === group)] : []))
  return sum(matches) / (matches.length || 1)
}

/** `best`, with the other runs of rows that have the same headings, as on later pages, in document order. */
function listContinuations(best: MappedSection, mapped: readonly MappedSection[]): MappedSection[] {
  const getSignature = ({ batch: { section }, choices }: MappedSection): string =>
    [section.grid.source, ...choices.map(({ column }) => compactText(section.headings[column ?? -1] ?? ''))].join()
  if (best.features.isUnnamed) return [best]
  const signature = getSignature(best)
  const matching = mapped.filter((other) => getSignature(other) === signature)
  const runs = Map.groupBy(matching, ({ batch }) => batch.section.body.at(-1))
  return Array.from(runs.values(), (run) => (run.includes(best) ? best : run[0]!))
}

function getCellKey(propertyIndex: number, text: string): string {
  return `${propertyIndex} ${text}`
}

function listCellKeys({ batch, choices }: MappedSection): string[] {
  return batch.section.rows.flatMap((row) =>
    choices.flatMap(({ column = -1 }, index) => (row[column] ? [getCellKey(index, row[column].text)] : [])),
  )
}

function readSection(
  { batch: { section }, choices }: MappedSection,
  { property, getSupport }: { property: TableProperty; getSupport: (key: string) => number },
  { documents }: ExtractContext,
): Reading[][] {
  const groups = section.headings.map((_, column) => getColumnGroup(section.rows, column))
  const rows = section.rows.map((row) =>
    choices.map(({ column = -1, probability }, index): Reading => {
      const cell = row[column]
      if (!cell) return { value: null, confidence: probability, citations: [] }
      const typed = toTypedValue(cell.text, property.columns[index]!, documents.getConventions(cell.page.number))
      // The cell has text that the property's type can't represent, unless it is only a dash.
      if (!typed) return { value: null, confidence: /[\p{L}\d]/u.test(cell.text) ? 0 : probability, citations: [] }
      const words = cell.spans.flatMap(({ from, to }) => cell.page.words.slice(from, to))
      const location = { page: cell.page, span: cell.spans[0], below: cell.spans.slice(1) }
      const isOdd =
        getKindGroup(cell.kind) !== groups[column] ||
        words.some(({ confidence = 1 }) => confidence < MIN_OCR_CONFIDENCE)
      const factor = (typed.isAmbiguous ? AMBIGUITY_FACTOR : 1) * (isOdd ? ODD_CELL_FACTOR : 1)
      const confidence = Math.min(probability, getSupport(getCellKey(index, cell.text))) * factor
      return { value: typed.value, amount: typed.amount, confidence, citations: [createCitation(location)] }
    }),
  )
  const counts = rows.map((row) => row.filter(({ value }) => value !== null).length)
  // Among full rows, a row with a single value is a subheading or a note.
  const minCount = median(counts) >= 3 ? 2 : 1
  return rows.filter((_, index) => counts[index]! >= minCount)
}
