import type { SchemaInput } from '../../api/client/index.ts'
import { type LeafProperty, listLeaves, type ObjectProperty, resolveSchema } from '../../api/client/records.ts'

export const QUESTIONS = 'questions'
export const CUSTOM_SCHEMA = 'custom'

export type GridSettings = {
  /** `QUESTIONS`, `CUSTOM_SCHEMA` or the name of a ready schema. */
  selection: string
  questions: string[]
  customSchema?: SchemaInput
}

/** One request for each document. A schema's columns share theirs. */
export type Query = { key: string } & ({ question: string } | { schema: SchemaInput })
export type Column = { label: string; property: LeafProperty; query: Query }
export type ColumnSet = { root: ObjectProperty; columns: Column[] }

/** Questions become the string properties of a schema, so that both kinds of grid have one CSV format. */
export function createColumnSet({ selection, questions, customSchema }: GridSettings): ColumnSet {
  if (selection === QUESTIONS) {
    const columns = questions.map(
      (question): Column => ({
        label: question,
        property: { type: 'string', path: [question], phrase: question },
        query: { key: `question:${question}`, question },
      }),
    )
    return {
      root: { type: 'object', path: [], phrase: '', properties: columns.map(({ property }) => property) },
      columns,
    }
  }
  const schema = selection === CUSTOM_SCHEMA ? customSchema! : selection
  const root = resolveSchema(schema)
  const query = { key: `schema:${JSON.stringify(schema)}`, schema }
  return { root, columns: listLeaves(root).map((property) => ({ label: property.phrase, property, query })) }
}
