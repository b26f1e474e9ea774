import { attempt } from 'es-toolkit'
import { z } from 'zod'
import { PinpageError } from '../core/errors.ts'
import type { JobHandlers } from '../core/ports/queue.ts'
import { getErrorLogFields, type Log } from '../service/log.ts'
import { getRedeliveryDelaySeconds, MAX_DELIVERIES } from './deliveries.ts'
import type { SqsQueue } from './sqs-queue.ts'

export type SqsRecord = {
  messageId: string
  receiptHandle: string
  body: string
  eventSourceARN: string
  attributes: { ApproximateReceiveCount: string }
}

export type SqsEvent = { Records: SqsRecord[] }
export type SqsReply = { batchItemFailures: { itemIdentifier: string }[] }
type Consumer = { handlers: JobHandlers; getQueue(arn: string): Pick<SqsQueue, 'setVisibilityTimeout'>; log: Log }

const jobSchema = z.looseObject({ kind: z.string() })

// A heartbeat extends a short visibility timeout, so that a job is redelivered soon if its worker is killed.
const VISIBILITY_TIMEOUT_SECONDS = 120
const HEARTBEAT_INTERVAL_MS = 30_000

/** For an event source with `ReportBatchItemFailures`: only the failed jobs are redelivered. */
export function createSqsHandler({ handlers, getQueue, log }: Consumer): (event: SqsEvent) => Promise<SqsReply> {
  async function processRecord({
    messageId,
    receiptHandle,
    body,
    eventSourceARN,
    attributes,
  }: SqsRecord): Promise<boolean> {
    const startedAt = Date.now()
    const receiveCount = Number(attributes.ApproximateReceiveCount)
    const isLastAttempt = receiveCount >= MAX_DELIVERIES
    const job = jobSchema.safeParse(attempt(() => JSON.parse(body))[1]).data
    const entry = { event: 'delivery', messageId, kind: job?.kind, attempt: receiveCount }

    let visibilityUpdate = Promise.resolve()
    const setVisibilityTimeout = (seconds: number): void => {
      // If this fails, the queue's default visibility timeout applies.
      visibilityUpdate = visibilityUpdate
        .then(() => getQueue(eventSourceARN).setVisibilityTimeout(receiptHandle, seconds))
        .catch(() => undefined)
    }
    setVisibilityTimeout(VISIBILITY_TIMEOUT_SECONDS)
    const heartbeat = setInterval(setVisibilityTimeout, HEARTBEAT_INTERVAL_MS, VISIBILITY_TIMEOUT_SECONDS)
    try {
      if (!job || !Object.hasOwn(handlers, job.kind))
        throw new PinpageError('invalid_request', 'The message body is not a job of a known kind.')
      await handlers[job.kind]!(job, { attempt: receiveCount, isLastAttempt })
      log({ ...entry, ms: Date.now() - startedAt })
      return true
    } catch (error) {
      log({ ...entry, ms: Date.now() - startedAt, ...getErrorLogFields(error) })
      setVisibilityTimeout(isLastAttempt ? 0 : getRedeliveryDelaySeconds(receiveCount))
      return false
    } finally {
      clearInterval(heartbeat)
      await visibilityUpdate
    }
  }

  return async ({ Records }) => {
    const outcomes = await Promise.all(Records.map(processRecord))
    const failed = Records.filter((_, index) => !outcomes[index])
    return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) }
  }
}
