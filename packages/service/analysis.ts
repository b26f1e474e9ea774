import { z } from 'zod'
import { answerSchema } from '../core/answer.ts'
import { encodeJson, sha256Hex } from '../core/bytes.ts'
import type { Engine } from '../core/engine.ts'
import { type ErrorBody, PinpageError, toErrorBody } from '../core/errors.ts'
import { LIMITS } from '../core/limits.ts'
import type { Delivery, Job } from '../core/ports/queue.ts'
import { putInDocument } from '../core/storage/documents.ts'
import { createDocumentNotFoundError, getDocumentPrefix, getTenantPrefix } from '../core/storage/keys.ts'
import { answerQuery, querySchema } from './answers.ts'
import { errorBodySchema } from './document-info.ts'
import { addFile, findDocumentOrDeferJob, getDocumentInfo } from './documents.ts'
import { readJson } from './objects.ts'
import { PREFIXES } from './prefixes.ts'
import type { Service } from './service.ts'

export const ANALYSIS_RETENTION_DAYS = 7

const objectSchema = z.object({ bucket: z.string(), key: z.string() })
const namedQuerySchema = querySchema.extend({ alias: z.string().optional(), given: z.array(z.string()).optional() })
const jobSchema = z.object({ analysis: z.string(), queries: z.array(namedQuerySchema) })
const recordSchema = z.object({
  fingerprint: z.string(),
  document: z.string().optional(),
  error: errorBodySchema.optional(),
})
const queryResultsSchema = z.array(z.object({ query: namedQuerySchema, answer: answerSchema }))

export type BucketObject = z.infer<typeof objectSchema>
/** `given` is the request's original list of pages, which the response echoes. */
export type NamedQuery = z.infer<typeof namedQuerySchema>
export type QueryResults = z.infer<typeof queryResultsSchema>
export type Analysis = { document?: string; results?: QueryResults; error?: ErrorBody }

/** Reads up to `length` bytes of an object, if PINPAGE_TEXTRACT_BUCKETS allows it for this tenant. */
export async function readAllowedObject(
  { bucket, key }: BucketObject,
  length: number,
  { settings, engine, openBucket }: Service,
): Promise<Uint8Array> {
  const rules = (settings.textractBuckets ?? '').split(',').map((rule) => /^([^=]+)=([^/]+)\/?(.*)$/.exec(rule.trim()))
  const allowed = rules.some(
    (rule) => rule?.[1] === engine.tenant && rule[2] === bucket && key.startsWith(rule[3]!.replace(/[^/]$/, '$&/')),
  )
  // Some clients and proxies resolve `..` in a path, which would escape the allowed prefix.
  if (!allowed || !openBucket || key.split(/[/\\]/).includes('..')) {
    throw new PinpageError('forbidden', "This tenant isn't allowed to read that object. See PINPAGE_TEXTRACT_BUCKETS.")
  }
  const stored = await (await openBucket(bucket)).get(key, { offset: 0, length })
  if (!stored) throw new PinpageError('not_found', 'There is no such object in the bucket.')
  return stored.bytes
}

/** Queues `queries` about `object`. Returns undefined if `token` was already used with other parameters. */
export async function startAnalysis(
  object: BucketObject,
  queries: NamedQuery[],
  token: string | undefined,
  service: Service,
): Promise<string | undefined> {
  const { engine, queue } = service
  await readAllowedObject(object, 1, service)
  const analysis = await sha256Hex(`${engine.tenant} ${token ?? crypto.randomUUID()}`)
  const fingerprint = await sha256Hex(JSON.stringify([object, queries]))
  await engine.store.put(getRecordKey(analysis, engine), encodeJson({ fingerprint }), { ifAbsent: true })
  const record = await readRecord(analysis, engine)
  if (record?.fingerprint !== fingerprint) return undefined
  await queue.send([{ kind: 'analysis', tenant: engine.tenant, analysis, object, queries }])
  return analysis
}

/** Undefined for an unknown id. An analysis in progress has neither `results` nor `error`. */
export async function readAnalysis(analysis: string, service: Service): Promise<Analysis | undefined> {
  const record = /^[0-9a-f]{64}$/.test(analysis) ? await readRecord(analysis, service.engine) : undefined
  if (!record?.document || record.error) return record
  const { document } = record
  const results = await readResults(document, analysis + record.fingerprint, service.engine)
  if (results) return { document, results }
  const info = await getDocumentInfo(document, service)
  return { document, error: info ? info.error : toErrorBody(createDocumentNotFoundError()) }
}

export function handleAnalysis(job: Job, service: Service, delivery: Delivery): Promise<void> {
  const { analysis, queries, object } = jobSchema.extend({ object: objectSchema }).parse(job)
  const { engine, queue } = service
  return runOrRecordFailure(analysis, delivery, engine, async (record) => {
    if (!record.document) {
      const bytes = await readAllowedObject(object, LIMITS.fileBytes + 1, service)
      const { id } = await addFile(bytes, { name: object.key.split('/').at(-1) }, service)
      await engine.store.put(getRecordKey(analysis, engine), encodeJson({ ...record, document: id }))
    }
    await queue.send([{ kind: 'analysis-answer', tenant: engine.tenant, analysis, queries }])
  })
}

export function handleAnalysisAnswer(job: Job, service: Service, delivery: Delivery): Promise<void> {
  const { analysis, queries } = jobSchema.parse(job)
  const { engine } = service
  return runOrRecordFailure(analysis, delivery, engine, async ({ document: id, fingerprint }) => {
    if (!id || (await readResults(id, analysis + fingerprint, engine))) return
    const document = await findDocumentOrDeferJob(id, job, service)
    if (!document) return
    const results: QueryResults = []
    for (const query of queries) results.push({ query, answer: await answerQuery([document], query, engine) })
    await putInDocument(id, getResultsKey(id, analysis + fingerprint, engine), encodeJson(results), engine)
  })
}

async function runOrRecordFailure(
  analysis: string,
  { isLastAttempt }: Delivery,
  engine: Engine,
  task: (record: z.infer<typeof recordSchema>) => Promise<void>,
): Promise<void> {
  const record = await readRecord(analysis, engine)
  if (!record || record.error) return
  await task(record).catch(async (cause: unknown) => {
    const error = toErrorBody(cause)
    if (error.retryable && !isLastAttempt) throw cause
    await engine.store.put(getRecordKey(analysis, engine), encodeJson({ ...record, error }))
  })
}

async function readRecord(analysis: string, engine: Engine): Promise<z.infer<typeof recordSchema> | undefined> {
  return (await readJson(engine.store, getRecordKey(analysis, engine), recordSchema)).value
}

async function readResults(id: string, name: string, engine: Engine): Promise<QueryResults | undefined> {
  return (await readJson(engine.store, getResultsKey(id, name, engine), queryResultsSchema)).value
}

function getRecordKey(analysis: string, { tenant }: Engine): string {
  return `${PREFIXES.analyses}${getTenantPrefix(tenant)}${analysis}`
}

/** Under the document's prefix, so that the results are deleted with it. */
function getResultsKey(id: string, name: string, { tenant }: Engine): string {
  return `${getDocumentPrefix(tenant, id)}analyses/${name}`
}
