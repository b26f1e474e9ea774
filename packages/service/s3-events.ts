import { attempt } from 'es-toolkit'
import { z } from 'zod'
import type { Job } from '../core/ports/queue.ts'
import { PREFIXES } from './prefixes.ts'

/** The store's location. `prefix` is empty or ends with `/`. */
export type BucketLocation = { name: string; prefix: string }

const createdSchema = z.object({
  eventVersion: z.string().regex(/^2\./).optional(),
  // MinIO's names start with `s3:`, and AWS's don't.
  eventName: z.string().regex(/^(s3:)?ObjectCreated:/),
  s3: z.object({ bucket: z.object({ name: z.string() }), object: z.object({ key: z.string() }) }),
})

/** A job for each object created in the inbox. Test events, other event types and invalid records are skipped. */
export function parseS3Event(event: unknown, bucket?: BucketLocation): Job[] {
  const records = z.object({ Records: z.array(z.unknown()) }).safeParse(event).data?.Records ?? []
  const prefix = bucket?.prefix ?? ''
  return records.flatMap((record) => {
    const { s3 } = createdSchema.safeParse(record).data ?? {}
    if (!s3 || (bucket && s3.bucket.name !== bucket.name)) return []
    const [, key] = attempt(() => decodeURIComponent(s3.object.key.replaceAll('+', ' ')))
    return key?.startsWith(prefix + PREFIXES.inbox) ? createInboxJobs(key.slice(prefix.length)) : []
  })
}

/** No job for a directory placeholder or a hidden file, such as .DS_Store or an editor's lock file. */
export function createInboxJobs(key: string): Job[] {
  return key.split('/').some((part) => /^(\.|~\$|$)/.test(part)) ? [] : [{ kind: 'inbox', key }]
}
