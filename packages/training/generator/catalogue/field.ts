import { splitList } from './words.ts'

/** Something that a document may state, with the ways to print it and to ask for it. */
export type Field = {
  /** A kind of value, or patterns joined by " / ". */
  value: string
  /** Fields of a family overlap in meaning, so a missing one isn't asked for while another is stated. */
  family?: string
  labels: string[]
  /** Labels such as "Date", which name this field only where they are printed beside it. */
  looseLabels: string[]
  questions: string[]
  /** With `{}` for the value. */
  sentences: string[]
}

/**
 * A record is `value (family) = item; item`, and goes on over deeper-indented lines. An item is a question if it ends
 * in "?", a sentence if it holds "{}", a loose label if it starts with "*", and otherwise a label.
 */
export function parseFields(table: string): Field[] {
  return table
    .trim()
    .split(/\n(?! {3})\s*/)
    .map(parseField)
}

export function parseField(record: string): Field {
  const [, value, family, rest] = record.replace(/\s+/g, ' ').match(/^(.+?)(?: \(([^)]+)\))? = (.+)$/)!
  const parsed: Field = { value: value!, family, labels: [], looseLabels: [], questions: [], sentences: [] }
  for (const item of splitList(rest!)) {
    if (item.endsWith('?')) parsed.questions.push(item)
    else if (item.includes('{}')) parsed.sentences.push(item)
    else if (item.startsWith('*')) parsed.looseLabels.push(item.slice(1))
    else parsed.labels.push(item)
  }
  return parsed
}
