import {
  ChangeMessageVisibilityCommand,
  SendMessageBatchCommand,
  SQSClient,
  type SQSClientConfig,
} from '@aws-sdk/client-sqs'
import { chunk } from 'es-toolkit'
import pLimit from 'p-limit'
import pRetry, { AbortError } from 'p-retry'
import { PinpageError } from '../core/errors.ts'
import type { Job, Queue } from '../core/ports/queue.ts'
import { REQUEST_TIMEOUTS, wrapAwsError } from './errors.ts'

export type SqsQueue = Queue & {
  /** Delays the redelivery of a received message by `seconds` from now. */
  setVisibilityTimeout(receiptHandle: string, seconds: number): Promise<void>
}

const MAX_BATCH_SIZE = 10
const MAX_CONCURRENT_BATCHES = 8
const MAX_ATTEMPTS = 3

export function createSqsQueue(QueueUrl: string, config: SQSClientConfig = {}): SqsQueue {
  // By default the SDK connects to the host in `QueueUrl`, even where another endpoint is set.
  const client = new SQSClient({ requestHandler: REQUEST_TIMEOUTS, useQueueUrlAsEndpoint: false, ...config })

  function throwUnavailable(error: unknown): never {
    throw wrapAwsError('store_unavailable', 'The queue', error)
  }

  async function sendBatch(jobs: readonly Job[]): Promise<void> {
    let Entries = jobs.map((job, index) => ({ Id: String(index), MessageBody: serializeJob(job) }))
    async function sendEntries(): Promise<void> {
      // A batch can fail in part and still return 200.
      const { Failed = [] } = await client.send(new SendMessageBatchCommand({ QueueUrl, Entries })).catch((error) => {
        // The SDK has already retried the request.
        throw new AbortError(wrapAwsError('store_unavailable', 'The queue', error))
      })
      if (Failed.length === 0) return
      Entries = Entries.filter(({ Id }) => Failed.some((entry) => entry.Id === Id))
      const rejected = Failed.find((entry) => entry.SenderFault)
      const error = new PinpageError(
        'store_unavailable',
        `The queue rejected a job (${(rejected ?? Failed[0]!).Code}).`,
      )
      throw rejected ? new AbortError(error) : error
    }
    await pRetry(sendEntries, { retries: MAX_ATTEMPTS - 1, minTimeout: 50, randomize: true })
  }

  return {
    async send(jobs) {
      await pLimit(MAX_CONCURRENT_BATCHES).map(chunk(jobs, MAX_BATCH_SIZE), sendBatch)
    },
    async setVisibilityTimeout(ReceiptHandle, VisibilityTimeout) {
      await client
        .send(new ChangeMessageVisibilityCommand({ QueueUrl, ReceiptHandle, VisibilityTimeout }))
        .catch(throwUnavailable)
    },
  }
}

/** SQS rejects two characters that `JSON.stringify` doesn't escape, and a file name may contain them. */
function serializeJob(job: Job): string {
  return JSON.stringify(job).replace(/[\ufffe\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16)}`)
}
