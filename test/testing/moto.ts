import { CreateTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb'
import {
  ChangeMessageVisibilityCommand,
  CreateQueueCommand,
  DeleteMessageCommand,
  GetQueueAttributesCommand,
  ReceiveMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs'
import type { SQSEvent } from 'aws-lambda'
import { MAX_DELIVERIES } from '../../packages/aws/deliveries.ts'
import type { SqsReply } from '../../packages/aws/sqs-handler.ts'
import { findFreePort, PROGRAMS, startProgram, waitUntilHealthy } from './programs.ts'

export type Moto = Awaited<ReturnType<typeof startMoto>>
export type TestQueue = { url: string; arn: string }

/** SQS, SES and DynamoDB on loopback. Guard its tests with `describe.skipIf(isProgramMissing('moto'))`. */
export async function startMoto() {
  const port = await findFreePort()
  const url = `http://127.0.0.1:${port}`
  const program = startProgram(PROGRAMS.moto!, ['--host', '127.0.0.1', '--port', String(port)], {
    AWS_ENDPOINT_URL: url,
  })
  await waitUntilHealthy(`${url}/moto-api/`, program)
  const sqs = new SQSClient({ endpoint: url, useQueueUrlAsEndpoint: false })

  async function createQueue(Attributes = {}): Promise<TestQueue> {
    const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName: crypto.randomUUID(), Attributes }))
    const found = await sqs.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['QueueArn'] }))
    return { url: QueueUrl!, arn: found.Attributes!.QueueArn! }
  }

  /** The queue's visible messages, as a Lambda event. */
  async function receive(queue: TestQueue): Promise<SQSEvent> {
    const { Messages = [] } = await sqs.send(
      new ReceiveMessageCommand({ QueueUrl: queue.url, MaxNumberOfMessages: 10, MessageSystemAttributeNames: ['All'] }),
    )
    const Records = Messages.map((message) => ({
      messageId: message.MessageId!,
      receiptHandle: message.ReceiptHandle!,
      body: message.Body!,
      attributes: message.Attributes as SQSEvent['Records'][0]['attributes'],
      messageAttributes: {},
      md5OfBody: message.MD5OfBody!,
      eventSource: 'aws:sqs',
      eventSourceARN: queue.arn,
      awsRegion: 'us-east-1',
    }))
    return { Records }
  }

  return {
    url,
    sqs,
    receive,
    async createRateLimitTable() {
      const TableName = crypto.randomUUID()
      const command = new CreateTableCommand({
        TableName,
        BillingMode: 'PAY_PER_REQUEST',
        KeySchema: [{ AttributeName: 'tenant', KeyType: 'HASH' }],
        AttributeDefinitions: [{ AttributeName: 'tenant', AttributeType: 'S' }],
      })
      await new DynamoDBClient({ endpoint: url }).send(command)
      return TableName
    },
    async createQueueWithDeadLetters() {
      const deadLetters = await createQueue()
      const RedrivePolicy = JSON.stringify({ deadLetterTargetArn: deadLetters.arn, maxReceiveCount: MAX_DELIVERIES })
      return { ...(await createQueue({ RedrivePolicy })), deadLetters }
    },
    /** One poll of Lambda's event source: receives a batch, calls `handler`, and deletes the messages that succeeded. */
    async deliver(queue: TestQueue, handler: (event: SQSEvent) => Promise<SqsReply>) {
      const event = await receive(queue)
      if (event.Records.length === 0) return { delivered: [], failed: [] }
      const ids = (await handler(event)).batchItemFailures.map(({ itemIdentifier }) => itemIdentifier)
      for (const { messageId, receiptHandle: ReceiptHandle } of event.Records) {
        if (!ids.includes(messageId)) await sqs.send(new DeleteMessageCommand({ QueueUrl: queue.url, ReceiptHandle }))
      }
      return { delivered: event.Records, failed: event.Records.filter(({ messageId }) => ids.includes(messageId)) }
    },
    show: (queue: TestQueue, ReceiptHandle: string) =>
      sqs.send(new ChangeMessageVisibilityCommand({ QueueUrl: queue.url, ReceiptHandle, VisibilityTimeout: 0 })),
    async stop() {
      sqs.destroy()
      await program.stop()
    },
  }
}
