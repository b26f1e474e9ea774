import { range } from 'es-toolkit'
import type { Field } from '../catalogue/field.ts'
import { splitList } from '../catalogue/words.ts'
import { addFact, type Draft, drawUniqueValue, styleLabel } from '../draft.ts'
import type { Value } from '../values.ts'
import { fillTemplate, uncapitalise } from '../wording.ts'
import { writeTable } from './table.ts'

// "%" is the column's label, and "$" the row's name.
const CELL_QUESTIONS = splitList(`What is the % for $?; What is the % of $?; $ %; % for $; For $, what is the %?;
  What % is listed for $?`)

type Options = {
  rows: number
  questions: number
  /** Values for the last columns of each row, which are then always printed. */
  given?: Value[][]
}

/** A table with a row for each record, asked about by row and column. Some questions name a missing row or column. */
export function writeRecords(draft: Draft, [key, ...fields]: Field[], { rows, questions, given = [] }: Options): void {
  const { random } = draft
  const firstGiven = fields.length - (given[0]?.length ?? 0)
  const alwaysShown = random.sample(fields, given.length ? 0 : 2)
  const columns = fields.map((field, index) => ({
    field,
    label: random.pick(field.labels),
    shown: index >= firstGiven || alwaysShown.includes(field) || random.bernoulli(0.6),
    values: range(rows).map((row) => given[row]?.[index - firstGiven] ?? drawUniqueValue(draft, field.value)),
  }))
  const names = drawDistinctNames(draft, key!, rows + Math.ceil(rows / 5))
  const shown = columns.filter((column) => column.shown)
  const table = [
    [random.pick(key!.labels), ...shown.map(({ label }) => label)].map((label) => styleLabel(draft, label)),
    ...range(rows).map((row) => [names[row]!, ...shown.map(({ values }) => values[row]!.text)]),
  ]
  // The key is not always the first column.
  const swapped = random.bernoulli(0.35) ? table.map(([name, next, ...rest]) => [next!, name!, ...rest]) : table
  const pages = writeTable(draft, swapped)
  for (const row of random.sample(range(names.length), questions)) {
    const { field, label, shown, values } = random.pick(columns)
    const template = random.bernoulli(0.5) ? random.pick(field.questions) : random.pick(CELL_QUESTIONS)
    // Where the column is printed, its label on the page does not imply that a missing row is present.
    const fact = addFact(draft, shown ? { ...field, labels: [] } : field, shown ? values[row] : undefined, label)
    if (fact.value) fact.page = pages[row]
    draft.topics.push({ fact, question: fillTemplate(template.replace('%', uncapitalise(label)), names[row]!) })
  }
}

/** No name is part of another, so each identifies one row. */
function drawDistinctNames(draft: Draft, key: Field, count: number): string[] {
  const names: string[] = []
  const containsText = (a: string, b: string): boolean => a.toLowerCase().includes(b.toLowerCase())
  while (names.length < count) {
    const { text } = drawUniqueValue(draft, key.value)
    if (!names.some((name) => containsText(name, text) || containsText(text, name))) names.push(text)
  }
  return names
}
