import { type Engine, withTenant } from '../core/engine.ts'
import { PinpageError } from '../core/errors.ts'
import type { Queue } from '../core/ports/queue.ts'
import type { Store } from '../core/ports/store.ts'
import type { Log } from './log.ts'
import type { ServiceSettings } from './settings.ts'

/** What the API and the job handlers share. */
export type Service = {
  engine: Engine
  queue: Queue
  settings: ServiceSettings
  log: Log
  /** Opens a bucket for Textract's `S3Object`. Only `get` is called, and only on an allowed bucket. */
  openBucket?: (name: string) => Store | Promise<Store>
}

export function scopeToTenant(service: Service, tenant: string): Service {
  return { ...service, engine: withTenant(service.engine, tenant) }
}

/** Rejects an invalid combination of settings. */
export function checkService({ settings }: Service): void {
  if (settings.webhookUrl && !settings.webhookSecret) {
    throw new PinpageError('invalid_setting', 'PINPAGE_WEBHOOK_URL needs PINPAGE_WEBHOOK_SECRET, to sign with.')
  }
}
