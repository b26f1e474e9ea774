import type { Answer } from '../answer.ts'
import type { Mode } from '../modes.ts'
import type { AskContext } from './context.ts'
import type { FusionResult } from './fusion/score-candidates.ts'
import { parseQuery } from './query/parse-query.ts'
import type { Query } from './query/query.ts'
import { runLanguageModel } from './readers/llm/reader.ts'
import { type RunReadersOptions, runReaders } from './readers/run-readers.ts'
import { type Retrieval, retrievePassages } from './retrieval/retrieve-passages.ts'

export type AskReadersOptions = AskContext & Pick<RunReadersOptions, 'shouldRun'> & { question: string; mode: Mode }

/** `warnings` are those of the readers, without those of the documents. */
export type ReadersResult = Pick<Answer, 'usage' | 'warnings'> & {
  query: Query
  retrieval: Retrieval
  fusion: FusionResult
}

/** Every step before the decision, for a question or for a property of a schema. */
export async function askReaders({ shouldRun, ...context }: AskReadersOptions): Promise<ReadersResult> {
  context.engine.encoders.expectQuestion?.()
  const query = await parseQuery(context)
  const retrieval = await retrievePassages({ ...context, query })
  const readerWarnings: string[] = []
  const local = await runReaders({
    ...context,
    query,
    retrieval,
    shouldRun,
    // Mode `reason` differs from `auto` only in the last reader.
    mode: context.mode === 'reason' ? 'auto' : context.mode,
    onWarning: (message) => readerWarnings.push(message),
  })
  const { fusion, usage, warnings } = await runLanguageModel({ ...context, query, retrieval, fusion: local })
  return { query, retrieval, fusion, usage, warnings: [...readerWarnings, ...warnings] }
}
