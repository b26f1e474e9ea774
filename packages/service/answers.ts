import { attempt } from 'es-toolkit'
import { z } from 'zod'
import { type Answer, answerSchema, modeSchema } from '../core/answer.ts'
import { ask } from '../core/ask/ask.ts'
import { decodeJson, encodeJson, sha256Hex } from '../core/bytes.ts'
import type { Engine } from '../core/engine.ts'
import { PinpageError } from '../core/errors.ts'
import { extract } from '../core/extract/extract.ts'
import { type Extraction, extractionSchema, schemaInputSchema } from '../core/extract/extraction.ts'
import { historySchema } from '../core/history-schema.ts'
import { findDocument, type IndexedDocument } from '../core/indexing/index-document.ts'
import type { Job } from '../core/ports/queue.ts'
import { putInDocument } from '../core/storage/documents.ts'
import { type DocumentKey, decryptBytes, encryptBytes } from '../core/storage/encryption.ts'
import { getAnswersPrefix } from '../core/storage/keys.ts'
import { getErrorLogFields } from './log.ts'
import type { Service } from './service.ts'
import { type Deadline, notifyWaiters, pollDocument, raceDeadline } from './waiting.ts'

export const MAX_QUESTIONS = 50

export const querySchema = z.object({
  question: z.string(),
  pages: z.string().optional(),
  mode: modeSchema.optional(),
  history: historySchema.optional(),
})
export type Query = z.infer<typeof querySchema>

const recordQuerySchema = z.object({
  schema: schemaInputSchema,
  ...querySchema.pick({ pages: true, mode: true }).shape,
})
/** A request for a record. It is saved, queued and resumed as a question is. */
export type RecordQuery = z.infer<typeof recordQuerySchema>
type Outcome<Input> = Input extends RecordQuery ? Extraction : Answer

const savedAnswersSchema = z.object({
  answers: z.array(z.union([answerSchema, extractionSchema])),
  queued: z.boolean(),
  savedAt: z.number(),
})
type SavedAnswers = Omit<z.infer<typeof savedAnswersSchema>, 'savedAt'>
type Answers = SavedAnswers['answers']

// Answers are saved for the retry of a request that timed out. The TTL is short, since settings and heads can change.
const SAVED_ANSWERS_TTL_MS = 600_000
// An estimate for the memory cache, since a running task's result has no size yet.
const OVERDUE_TASK_BYTES = 100_000

export function checkQuestionCount(count: number): void {
  if (count <= MAX_QUESTIONS) return
  throw new PinpageError('too_large', `There are ${count} questions, and the limit is ${MAX_QUESTIONS}.`)
}

export function answerQuery(
  documents: IndexedDocument[],
  { question, ...options }: Query,
  engine: Engine,
  signal?: AbortSignal,
): Promise<Answer> {
  return ask({ ...options, documents, question, engine, signal })
}

function runQuery(
  documents: IndexedDocument[],
  query: Query | RecordQuery,
  engine: Engine,
  signal?: AbortSignal,
): Promise<Answer | Extraction> {
  return 'schema' in query
    ? extract({ ...query, documents, engine, signal })
    : answerQuery(documents, query, engine, signal)
}

/** Answers each query. At the deadline it throws `timeout` and continues; a retry collects the saved answers. */
export async function answerQueries<Input extends Query | RecordQuery>(
  documents: IndexedDocument[],
  queries: Input[],
  { engine, queue }: Service,
  deadline: Deadline,
): Promise<Outcome<Input>[]> {
  const { id, locked } = documents[0]!.manifest
  const documentKey = documents[0]!.key
  const queriesKey = await getQueriesKey(
    documents.map(({ manifest, key }) => ({ id: manifest.id, key })),
    queries,
    engine,
  )
  // Answers from joined documents aren't saved: deleting one of the documents would leave its text in the store.
  const key = documents.length === 1 ? queriesKey : undefined
  const answers = key ? await pollDocument(id, engine, deadline, () => collectAnswers(key, engine, documentKey)) : []
  if (!answers) throw createAnswerTimeoutError()

  let hasTimedOut = false
  const task = (async (): Promise<Answers> => {
    if (answers.length < queries.length) await appendOverdueAnswers(answers, queriesKey, engine)
    while (!hasTimedOut && answers.length < queries.length) {
      answers.push(await runQuery(documents, queries[answers.length]!, engine, deadline.signal))
    }
    return answers
  })()
  if (await raceDeadline(deadline.expiresAt, task)) return answers as Outcome<Input>[]
  hasTimedOut = true
  engine.memory.set(queriesKey, task, { size: OVERDUE_TASK_BYTES, ttl: SAVED_ANSWERS_TTL_MS })

  // A Lambda function stops once it has responded, so a worker continues, unless it would need the password.
  const queued = key !== undefined && !locked
  const saved = key ? saveAnswers(id, key, { answers, queued }, engine, documentKey) : undefined
  deadline.runInBackground(
    key && !queued
      ? Promise.all([task, saved]).then(() => saveAnswers(id, key, { answers, queued }, engine, documentKey))
      : task,
  )
  await saved
  if (queued) {
    await queue.send([{ kind: 'answer', tenant: engine.tenant, id, queries }]).catch(async (error: unknown) => {
      await engine.store.delete(key)
      throw error
    })
  }
  throw createAnswerTimeoutError()
}

/** Never retried: on an error it deletes the saved answers, so that the client's retry answers the questions itself. */
export async function handleAnswer(job: Job, { engine, log }: Service): Promise<void> {
  const { id, queries } = z
    .object({ id: z.string(), queries: z.array(z.union([querySchema, recordQuerySchema])) })
    .parse(job)
  const key = await getQueriesKey([{ id }], queries, engine)
  const savedAnswers = await readSavedAnswers(key, engine)
  if (!savedAnswers?.queued) return
  try {
    const document = await findDocument(id, engine)
    if (!document) return await engine.store.delete(key)
    const { answers } = savedAnswers
    await appendOverdueAnswers(answers, key, engine)
    do {
      if (answers.length < queries.length) answers.push(await runQuery([document], queries[answers.length]!, engine))
      await saveAnswers(id, key, { answers, queued: answers.length < queries.length }, engine)
    } while (answers.length < queries.length)
  } catch (error) {
    log({ event: 'answering failed', tenant: engine.tenant, document: id, ...getErrorLogFields(error) })
    await engine.store.delete(key)
  } finally {
    notifyWaiters(id, engine)
  }
}

/**
 * Awaits the task of an earlier request that timed out in this process, if there is one, so that its running query
 * isn't run twice. If that task fails, the caller runs the query itself.
 */
async function appendOverdueAnswers(answers: Answers, key: string, { memory }: Engine): Promise<void> {
  const overdue = await (memory.get(key) as Promise<Answers> | undefined)?.catch(() => undefined)
  answers.push(...(overdue ?? []).slice(answers.length))
}

/** The answers so far, or undefined while a worker is adding to them. */
async function collectAnswers(key: string, engine: Engine, documentKey?: DocumentKey): Promise<Answers | undefined> {
  const savedAnswers = await readSavedAnswers(key, engine, documentKey)
  return savedAnswers?.queued ? undefined : (savedAnswers?.answers ?? [])
}

/** For one document, the store key of the saved answers. For several, only a key in the memory cache. */
async function getQueriesKey(
  documents: { id: string; key?: DocumentKey }[],
  queries: (Query | RecordQuery)[],
  { tenant, settings }: Engine,
): Promise<string> {
  const parameters = queries.map((query) => [
    'schema' in query ? [query.schema] : query.question,
    query.pages,
    query.mode,
    ...(('history' in query && query.history) || []),
  ])
  const prefix = documents.map(({ id, key }) => getAnswersPrefix(tenant, id, key)).join('')
  return `${prefix}${await sha256Hex(JSON.stringify([parameters, settings.mode, settings.threshold, settings.pageReader]))}`
}

async function readSavedAnswers(
  key: string,
  { store }: Engine,
  documentKey?: DocumentKey,
): Promise<SavedAnswers | undefined> {
  const stored = await store.get(key)
  const bytes = stored && (await decryptBytes(stored.bytes, documentKey))
  const [, value] = attempt(() => bytes && savedAnswersSchema.parse(decodeJson(bytes)))
  return value && Date.now() - value.savedAt < SAVED_ANSWERS_TTL_MS ? value : undefined
}

async function saveAnswers(
  id: string,
  key: string,
  savedAnswers: SavedAnswers,
  engine: Engine,
  documentKey?: DocumentKey,
): Promise<void> {
  const bytes = await encryptBytes(encodeJson({ ...savedAnswers, savedAt: Date.now() }), documentKey)
  await putInDocument(id, key, bytes, engine)
}

function createAnswerTimeoutError(): PinpageError {
  return new PinpageError('timeout', 'The answer is taking longer than one call may. Ask again: the work is kept.')
}
