import { maxBy, sumBy, zip } from 'es-toolkit'
import { askField } from '../../packages/core/extract/fields/ask-field.ts'
import { createPoolingBatch } from '../../packages/core/extract/fields/pool-distributions.ts'
import { readPages, scoreBatch, selectQuestions } from '../../packages/core/extract/fields/read-fields.ts'
import { createQuestionRunner } from '../../packages/core/extract/question-runner.ts'
import { loadSections, type MappedSection, mapSections } from '../../packages/core/extract/rows/read-rows.ts'
import { isScalar, listLeaves, parseSchema } from '../../packages/core/extract/schema.ts'
import type { ExtractContext } from '../../packages/core/extract/weights.ts'
import { isCorrectAnswer } from '../../packages/training/metrics/matching.ts'
import type { Example } from './fit-head.ts'
import { createSchema, type LabelledRecord, type LabelledTable, matchRows } from './records.ts'

const MIN_SECTION_F1 = 0.3

export async function createFieldExamples(record: LabelledRecord, context: ExtractContext): Promise<Example[]> {
  const properties = listLeaves(parseSchema(createSchema(record))).filter(isScalar)
  return zip(await readPages(properties, context), properties).map(([{ candidates, rows }, { path }]) => ({
    rows,
    targets: listTargets(candidates, record.fields[path[0]!]!),
  }))
}

/** For the fields that the joint pass leaves in doubt. */
export async function createPoolingExamples(record: LabelledRecord, context: ExtractContext): Promise<Example[]> {
  const properties = listLeaves(parseSchema(createSchema(record))).filter(isScalar)
  const examples: Example[] = []
  const runner = createQuestionRunner(properties.length, context)
  const batches = await readPages(properties, context)
  const distributions = batches.map((batch, index) => scoreBatch(batch, properties[index]!, context))
  for (const index of selectQuestions(distributions, properties, 'auto')) {
    const property = properties[index]!
    const { hypotheses, rows } = createPoolingBatch(distributions[index]!, await askField(property, runner, context))
    const candidates = hypotheses.map(({ value }) => ({ text: String(value) }))
    examples.push({ rows, targets: listTargets(candidates, record.fields[property.path[0]!]!) })
  }
  return examples
}

/** A target for each candidate, then for "absent" and for "none of these". */
function listTargets(candidates: readonly { text: string }[], accepted: readonly string[]): boolean[] {
  // The metric ignores symbols, so it accepts any one of them for another.
  const targets = candidates.map(({ text }) =>
    /[\p{L}\d]/u.test(text) ? isCorrectAnswer(text, accepted) : accepted.includes(text),
  )
  return [...targets, accepted.length === 0, accepted.length > 0 && !targets.includes(true)]
}

export async function createColumnExamples(record: LabelledRecord, context: ExtractContext): Promise<Example[]> {
  const { table } = record
  return (await readSections(record, context)).flatMap(({ batch: { section, rows } }) => {
    const targets = table!.columns.map((_, index) => {
      const labels = table!.rows.map((row) => row[index]!).filter(Boolean)
      const counts = section.headings.map((_, column) =>
        sumBy(labels, (label) => Number(section.rows.some((row) => isCorrectAnswer(row[column]?.text, [label])))),
      )
      const minCount = Math.max(1, labels.length / 3, ...counts)
      return [...counts.map((count) => count >= minCount), !counts.includes(minCount)]
    })
    // Only a section that is the labelled table shows which column is correct.
    const foundCount = targets.filter((row) => !row.at(-1)).length
    return foundCount > 0.6 * targets.length ? zip(rows, targets).map(([rows, targets]) => ({ rows, targets })) : []
  })
}

export async function createSectionExamples(record: LabelledRecord, context: ExtractContext): Promise<Example[]> {
  const sections = await readSections(record, context)
  if (sections.length === 0) return []
  const scores = sections.map((section) => scoreSection(section, record.table!))
  const minScore = Math.max(MIN_SECTION_F1, maxBy(scores, (score) => score)! - 0.02)
  const targets = scores.map((score) => score >= minScore)
  return [
    {
      rows: [...sections.map(({ features }) => features), { isAbsent: 1 }],
      targets: [...targets, !targets.includes(true)],
    },
  ]
}

async function readSections(record: LabelledRecord, context: ExtractContext): Promise<MappedSection[]> {
  const property = listLeaves(parseSchema(createSchema(record))).find((leaf) => leaf.type === 'table')
  return property ? mapSections(property, await loadSections(context), context) : []
}

/** The F1 of the section's cells. */
function scoreSection({ batch, choices }: MappedSection, table: LabelledTable): number {
  const rows = batch.section.rows.map((row) => choices.map(({ column = -1 }) => row[column]?.text))
  const countFilled = (cells: readonly unknown[][]): number => cells.flat().filter(Boolean).length
  return (2 * countFilled(matchRows(rows, table))) / (countFilled(rows) + countFilled(table.rows))
}
