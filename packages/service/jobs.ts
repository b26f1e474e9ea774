import { mapValues } from 'es-toolkit'
import type { Delivery, Job, JobHandlers } from '../core/ports/queue.ts'
import { handleAnalysis, handleAnalysisAnswer } from './analysis.ts'
import { handleAnswer } from './answers.ts'
import { handleInbox, handleInboxAnswer } from './inbox.ts'
import { handleInboxCollection } from './inbox-collection.ts'
import { handleIndex, handleIndexPart } from './index-jobs.ts'
import { getErrorLogFields } from './log.ts'
import { checkService, type Service, scopeToTenant } from './service.ts'
import { handleSweep } from './sweep.ts'
import { handleBuildIndex, handleSweepIndex, handleUpdateIndex } from './tenant-index.ts'
import { handleWebhook } from './webhook.ts'

const HANDLERS: Record<string, (job: Job, service: Service, delivery: Delivery) => Promise<void>> = {
  index: handleIndex,
  'index-part': handleIndexPart,
  answer: handleAnswer,
  webhook: handleWebhook,
  inbox: handleInbox,
  'inbox-answer': handleInboxAnswer,
  'inbox-collection': handleInboxCollection,
  analysis: handleAnalysis,
  'analysis-answer': handleAnalysisAnswer,
  sweep: handleSweep,
  'build-index': handleBuildIndex,
  'update-index': handleUpdateIndex,
  'sweep-index': handleSweepIndex,
}

/** The handlers of the service's jobs. Each is idempotent, and jobs may arrive in any order. */
export function createJobHandlers(service: Service): JobHandlers {
  checkService(service)
  return mapValues(HANDLERS, (handle) => async (job: Job, delivery: Delivery) => {
    const tenant = typeof job.tenant === 'string' ? job.tenant : undefined
    const startedAt = Date.now()
    const entry = { event: 'job', kind: job.kind, tenant, attempt: delivery.attempt }
    try {
      await handle(job, tenant ? scopeToTenant(service, tenant) : service, delivery)
      service.log({ ...entry, ms: Date.now() - startedAt })
    } catch (error) {
      service.log({ ...entry, ms: Date.now() - startedAt, last: delivery.isLastAttempt, ...getErrorLogFields(error) })
      throw error
    }
  })
}
