import { type AskOptions, resolveMode } from '../ask/ask.ts'
import { createRefusal, roundConfidence } from '../ask/decision/create-answer.ts'
import { withDocumentSet } from '../ask/document-set.ts'
import type { Engine } from '../engine.ts'
import { PinpageError } from '../errors.ts'
import type { IndexedDocument } from '../indexing/index-document.ts'
import { checkArithmetic } from './arithmetic.ts'
import type { ArrayReading, Evidence, Extraction, Reading, SchemaInput } from './extraction.ts'
import { readFields } from './fields/read-fields.ts'
import { createQuestionRunner } from './question-runner.ts'
import { readList } from './read-list.ts'
import { resolveSchema } from './ready-schemas.ts'
import { REVIEW_THRESHOLD } from './review-threshold.ts'
import { loadSections, readRows } from './rows/read-rows.ts'
import { formatPointer, isScalar, listLeaves, type ObjectProperty, type Property } from './schema.ts'
import { type ExtractContext, loadWeights } from './weights.ts'

export type ExtractOptions = AskOptions
export type ExtractRequest = ExtractOptions & {
  documents: readonly IndexedDocument[]
  schema: SchemaInput
  engine: Engine
}

const MAX_UNREAD_CONFIDENCE = 0.5

/** Extracts the record that `schema` describes from one document, or from several that are treated as one. */
export async function extract({
  documents,
  schema,
  engine,
  pages,
  signal,
  ...options
}: ExtractRequest): Promise<Extraction> {
  signal?.throwIfAborted()
  const root = resolveSchema(schema)
  const mode = await resolveMode(options.mode, engine)
  if (mode === 'paper') throw new PinpageError('invalid_request', 'extract does not support the mode "paper".')
  const weights = await loadWeights()
  return withDocumentSet(
    documents,
    pages,
    engine,
    (documentSet) => readRecord(root, { documents: documentSet, engine, mode, signal, ...weights }),
    signal,
  )
}

async function readRecord(root: ObjectProperty, context: ExtractContext): Promise<Extraction> {
  const leaves = listLeaves(root)
  const sections = leaves.some(({ type }) => type === 'table') ? await loadSections(context) : []
  const scalars = leaves.filter(isScalar)
  const runner = createQuestionRunner(leaves.length, context)
  const arrays = new Map<Property, ArrayReading>()
  // A list has no source but its question, so it precedes the fields in the runner's budget.
  for (const leaf of leaves) {
    context.signal?.throwIfAborted()
    if (leaf.type === 'table') arrays.set(leaf, await readRows(leaf, sections, context))
    if (leaf.type === 'list') arrays.set(leaf, await readList(leaf, runner, context))
  }
  const readings = await readFields(scalars, runner, context)
  checkArithmetic(readings, [...arrays.values()])
  const fields = new Map<Property, Reading>(scalars.map((property, index) => [property, readings[index]!]))
  const { warnings, reason } = createRefusal(context.documents, { confidence: 0, pages: [], citations: [] })
  if (reason !== 'not_found') {
    // A null or an array claims that the document has nothing more, which unread content may disprove.
    for (const claim of [...readings.filter(({ value }) => value === null), ...arrays.values()]) {
      claim.confidence = Math.min(claim.confidence, MAX_UNREAD_CONFIDENCE)
    }
  }
  const report = runner.getReport()
  return { ...assembleRecord(root, fields, arrays), ...report, warnings: [...warnings, ...report.warnings] }
}

function assembleRecord(
  root: ObjectProperty,
  fields: ReadonlyMap<Property, Reading>,
  arrays: ReadonlyMap<Property, ArrayReading>,
): Omit<Extraction, 'warnings'> {
  const evidence: Record<string, Evidence> = {}
  const addReading = (path: readonly (string | number)[], { value, confidence, citations }: Reading): unknown => {
    evidence[formatPointer(path)] = { confidence: roundConfidence(confidence), citations }
    return value
  }
  const createObject = (properties: readonly Property[], getValue: (property: Property, index: number) => unknown) =>
    Object.fromEntries(properties.map((property, index) => [property.path.at(-1)!, getValue(property, index)]))

  function assembleValue(property: Property): unknown {
    if (property.type === 'object') return createObject(property.properties, assembleValue)
    if (isScalar(property)) return addReading(property.path, fields.get(property)!)
    const { rows, confidence } = arrays.get(property)!
    addReading(property.path, { value: null, confidence, citations: [] })
    return rows.map((row, rowIndex) =>
      property.type === 'list'
        ? addReading([...property.path, rowIndex], row[0]!)
        : createObject(property.columns, ({ path }, index) =>
            addReading([...property.path, rowIndex, path.at(-1)!], row[index]!),
          ),
    )
  }

  const data = createObject(root.properties, assembleValue)
  const needsReview = Object.keys(evidence).filter((pointer) => evidence[pointer]!.confidence < REVIEW_THRESHOLD)
  return { data, evidence, needsReview }
}
