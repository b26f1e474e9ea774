import { readFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { mapValues, mean, meanBy, pick, round } from 'es-toolkit'
import { ask } from '../../packages/core/ask/ask.ts'
import { extract } from '../../packages/core/extract/extract.ts'
import { formatQuestion } from '../../packages/core/extract/format-question.ts'
import { isScalar, listLeaves, parseSchema } from '../../packages/core/extract/schema.ts'
import invoiceSchema from '../../packages/core/extract/schemas/invoice.json' with { type: 'json' }
import { indexBytes } from '../../packages/core/indexing/index-document.ts'
import type { Mode } from '../../packages/core/modes.ts'
import { createLocalEngine } from '../../packages/local/engine.ts'
import { readJsonLines } from '../experiments/model-labels.ts'
import { createTemporaryDirectory, measureMs } from './measure.ts'

type Timing = { 'ten fields, ms': number; 'one question, ms': number }

const DOCUMENT_COUNT = 3
const FIELD_NAMES = Object.keys(invoiceSchema.properties).slice(0, 10) as (keyof typeof invoiceSchema.properties)[]
const SCHEMA = { type: 'object', properties: pick(invoiceSchema.properties, FIELD_NAMES) }
const QUESTIONS = listLeaves(parseSchema(SCHEMA)).filter(isScalar).map(formatQuestion)

/** Times ten fields against the mean of the same fields asked as questions, with indexed files and loaded models. */
export async function benchmarkExtraction(recordsPath: string, mode: Mode): Promise<void> {
  const records = await readJsonLines<{ files: string[] }>(recordsPath)
  const files = records.slice(0, DOCUMENT_COUNT).map((record) => join(dirname(recordsPath), record.files[0]!))
  await using directory = await createTemporaryDirectory()
  const { engine, close } = await createLocalEngine({ store: directory.path, mode })
  const measureUncachedMs = (work: () => Promise<unknown>): Promise<number> => {
    engine.memory.clear()
    return measureMs(work)
  }
  const timings: Record<string, Timing> = {}
  for (const [index, file] of files.entries()) {
    const documents = [await indexBytes(await readFile(file), engine)]
    const extractFields = (): Promise<unknown> => extract({ documents, schema: SCHEMA, engine })
    if (index === 0) await extractFields()
    const questionTimes = await Array.fromAsync(QUESTIONS, (question) =>
      measureUncachedMs(() => ask({ documents, question, engine })),
    )
    timings[basename(file)] = {
      'ten fields, ms': await measureUncachedMs(extractFields),
      'one question, ms': mean(questionTimes),
    }
  }
  await close()
  const rows = Object.values(timings)
  timings.mean = mapValues(rows[0]!, (_, name) => meanBy(rows, (row) => row[name]))
  console.log(`Extraction, in mode ${mode}`)
  console.table(
    mapValues(timings, (timing) => ({
      ...mapValues(timing, Math.round),
      ratio: round(timing['ten fields, ms'] / timing['one question, ms'], 2),
    })),
  )
}
