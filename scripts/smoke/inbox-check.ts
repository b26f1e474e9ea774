import { setTimeout as sleep } from 'node:timers/promises'
import { createClient } from '../../packages/api/client/index.ts'
import { decodeJson, encodeUtf8, sha256Hex } from '../../packages/core/bytes.ts'
import { openStore } from '../../packages/local/open-store.ts'
import { findKeyTenant } from '../../packages/service/api-keys.ts'
import { PREFIXES } from '../../packages/service/prefixes.ts'
import { deleteQuietly } from './api-checks.ts'
import { assertEqual, SkippedCheck } from './check.ts'
import { ANSWER, createInvoice, QUESTION } from './invoice.ts'

type Target = { url: string; key?: string; location?: string }
type InboxResult = { error?: { message: string }; answers?: { answer?: string }[] }

const POLL_INTERVAL_MS = 1000

export async function checkInbox({ url, key, location }: Target, signal: AbortSignal): Promise<string> {
  if (!location || !key) throw new SkippedCheck("Set PINPAGE_STORE to the deployment's store, and PINPAGE_KEY.")
  const store = await openStore(location)
  const tenant = await findKeyTenant(key, store)
  if (!tenant) throw new Error(`PINPAGE_KEY is not a key of the store ${location}.`)

  const invoice = await createInvoice()
  const directory = `${tenant}/smoke-test-${crypto.randomUUID()}/`
  const questionsKey = `${PREFIXES.inbox}${directory}questions.txt`
  const fileKey = `${PREFIXES.inbox}${directory}invoice.pdf`
  const resultKey = `${PREFIXES.results}${directory}invoice.pdf.json`
  try {
    await store.put(questionsKey, encodeUtf8(QUESTION))
    await store.put(fileKey, invoice)
    while (!(await store.get(resultKey))) await sleep(POLL_INTERVAL_MS, undefined, { signal })
    const { error, answers } = decodeJson((await store.get(resultKey))!.bytes) as InboxResult
    if (error) throw new Error(error.message)
    assertEqual("the result's answer", answers?.[0]?.answer, ANSWER)
    return `A file under ${PREFIXES.inbox}${tenant}/ produced its result.`
  } finally {
    await Promise.allSettled([questionsKey, fileKey, resultKey].map((objectKey) => store.delete(objectKey)))
    await deleteQuietly(await sha256Hex(invoice), createClient({ url, key }))
  }
}
