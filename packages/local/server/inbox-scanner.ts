import { hash } from 'node:crypto'
import { z } from 'zod'
import { encodeJson } from '../../core/bytes.ts'
import { readJson } from '../../service/objects.ts'
import { PREFIXES } from '../../service/prefixes.ts'
import { createInboxJobs } from '../../service/s3-events.ts'
import type { Service } from '../../service/service.ts'

/** The stamps of the files that have been queued. Jobs are durable, so a restart needn't queue those again. */
const CHECKPOINT_KEY = `${PREFIXES.inboxReceipts}checkpoint`
const STAMP_LENGTH = 16

/** Creates the scan for a store that emits no events. It queues a file once it is unchanged in two scans. */
export function createInboxScanner({ engine: { store }, queue }: Service): () => Promise<void> {
  let previousStamps = new Set<string>()
  let queuedStamps: Set<string> | undefined
  let isCheckpointStale = false
  return async () => {
    const keysByStamp = new Map<string, string>()
    for await (const { key, size, modified } of store.list(PREFIXES.inbox)) {
      keysByStamp.set(hash('sha256', JSON.stringify([key, size, modified]), 'base64').slice(0, STAMP_LENGTH), key)
    }
    queuedStamps ??= new Set((await readJson(store, CHECKPOINT_KEY, z.array(z.string()))).value)
    const currentStamps = new Set(keysByStamp.keys())
    const newStamps = currentStamps.intersection(previousStamps).difference(queuedStamps)
    await queue.send([...newStamps].flatMap((stamp) => createInboxJobs(keysByStamp.get(stamp)!)))
    isCheckpointStale ||= newStamps.size > 0 || !queuedStamps.isSubsetOf(currentStamps)
    queuedStamps = queuedStamps.intersection(currentStamps).union(newStamps)
    previousStamps = currentStamps
    if (isCheckpointStale) await store.put(CHECKPOINT_KEY, encodeJson([...queuedStamps]))
    isCheckpointStale = false
  }
}
