import { PutBucketNotificationConfigurationCommand } from '@aws-sdk/client-s3'
import { AnalyzeDocumentCommand, TextractClient } from '@aws-sdk/client-textract'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createS3Store } from '../packages/aws/s3-store.ts'
import { decodeJson, encodeUtf8 } from '../packages/core/bytes.ts'
import { relay, startTestServer } from './testing/loopback.ts'
import { startMinio } from './testing/minio.ts'
import { isProgramMissing } from './testing/programs.ts'
import { createInvoice, QUESTION, useService } from './testing/service.ts'

const { serve } = useService()

test.skipIf(isProgramMissing('minio'))(
  "on MinIO: a presigned upload, the inbox by MinIO's webhook, and Textract's S3Object",
  async () => {
    const eventsSecret = 'a-secret-for-events'
    // MinIO needs the webhook's URL at startup, and the server needs MinIO's URL first.
    let target: string | undefined
    const hook = await startTestServer((exchange) => (target ? relay(exchange, target) : exchange.response.end()))
    const minio = await startMinio({
      MINIO_NOTIFY_WEBHOOK_ENABLE_PINPAGE: 'on',
      MINIO_NOTIFY_WEBHOOK_ENDPOINT_PINPAGE: `${hook.url}/v1/events/s3`,
      MINIO_NOTIFY_WEBHOOK_AUTH_TOKEN_PINPAGE: eventsSecret,
    })
    onTestFinished(minio.stop)
    vi.stubEnv('AWS_ENDPOINT_URL_S3', minio.url)
    onTestFinished(() => void vi.unstubAllEnvs())
    const Bucket = await minio.createBucket()
    const location = `s3://${Bucket}/app`
    const store = createS3Store(location)
    const settings = { store: location, eventsSecret, textractBuckets: `serve=${Bucket}/app/inbox/serve` }
    const { url, client } = await serve({ settings, adapters: { store } })
    target = url

    const { id } = await client.upload(await createInvoice('INV-9', 5_000_000))
    expect((await client.ask(id, QUESTION)).answer).toBe('INV-9')

    const QueueConfigurations = [
      { QueueArn: 'arn:minio:sqs::PINPAGE:webhook', Events: ['s3:ObjectCreated:*' as const] },
    ]
    await minio.client.send(
      new PutBucketNotificationConfigurationCommand({ Bucket, NotificationConfiguration: { QueueConfigurations } }),
    )
    await store.put('inbox/serve/a+b é.pdf', await createInvoice())
    await store.put('inbox/serve/questions.txt', encodeUtf8(QUESTION))
    const { bytes } = await vi.waitUntil(() => store.get('results/serve/a+b é.pdf.json'), {
      timeout: 60_000,
      interval: 200,
    })
    expect(decodeJson(bytes)).toMatchObject({ answers: [{ answer: 'INV-2041' }] })

    const { Blocks } = await new TextractClient({ endpoint: `${url}/textract` }).send(
      new AnalyzeDocumentCommand({
        Document: { S3Object: { Bucket, Name: 'app/inbox/serve/a+b é.pdf' } },
        FeatureTypes: ['QUERIES'],
        QueriesConfig: { Queries: [{ Text: QUESTION }] },
      }),
    )
    expect(Blocks!.at(-1)).toMatchObject({ BlockType: 'QUERY_RESULT', Text: 'INV-2041' })
  },
)
