import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { PutBucketNotificationConfigurationCommand } from '@aws-sdk/client-s3'
import { memoize } from 'es-toolkit'
import { buildBundle } from '../../functions/bundling/bundle.ts'
import type { BundleName } from '../../functions/bundling/contents.ts'
import { createS3Store } from '../../packages/aws/s3-store.ts'
import { createKey } from '../../packages/service/api-keys.ts'
import { PREFIXES } from '../../packages/service/prefixes.ts'
import { getModelEnvironment, type RunningFunction, startFunction } from './functions.ts'
import { relay, startServer } from './loopback.ts'
import { startMinio } from './minio.ts'
import { startMoto } from './moto.ts'
import { COMMAND, startProgram, waitForAddress } from './programs.ts'

export type Deployment = Awaited<ReturnType<typeof startDeployment>>
export const TENANT = 'acme'

/**
 * Emulates `sst deploy` on loopback: MinIO with its inbox events, moto's queue with a poller like Lambda's, the real
 * bundles, and the encoders as `pinpage endpoint` or as their function.
 */
export async function startDeployment(encoders: 'endpoint' | 'function', settings: Record<string, string> = {}) {
  const stops: (() => unknown)[] = []
  const track = <Resource extends { stop(): unknown }>(resource: Resource) => {
    stops.unshift(resource.stop)
    return resource
  }
  async function stop() {
    for (const stopResource of stops.splice(0)) await stopResource()
  }

  try {
    const directory = await mkdtemp(join(tmpdir(), 'pinpage-bundles-'))
    stops.push(() => rm(directory, { recursive: true, force: true }))
    const functions: Partial<Record<BundleName, RunningFunction>> = {}
    // Emulates Lambda's Invoke API, and forwards MinIO's events to the inbox function.
    const lambda = track(
      await startServer((exchange) => {
        const target = functions[exchange.request.url!.split('/')[3] as BundleName]
        return target ? relay(exchange, target.url) : exchange.response.writeHead(404).end()
      }),
    )
    const minio = track(
      await startMinio({
        MINIO_NOTIFY_WEBHOOK_ENABLE_INBOX: 'on',
        MINIO_NOTIFY_WEBHOOK_ENDPOINT_INBOX: `${lambda.url}/2015-03-31/functions/inbox/invocations`,
      }),
    )
    const moto = track(await startMoto())
    const [bucket, queue] = await Promise.all([minio.createBucket(), moto.createQueueWithDeadLetters()])
    const models = { ...(await getModelEnvironment()), AWS_ENDPOINT_URL: lambda.url }
    const command = [COMMAND, 'endpoint', '--port', '0']
    const endpoint = encoders === 'endpoint' ? track(startProgram(process.execPath, command, models)) : undefined

    const variables = {
      AWS_ENDPOINT_URL: moto.url,
      AWS_ENDPOINT_URL_S3: minio.url,
      AWS_ENDPOINT_URL_LAMBDA: lambda.url,
      PINPAGE_STORE: `s3://${bucket}`,
      PINPAGE_QUEUE: queue.url,
      PINPAGE_RATE_LIMIT_TABLE: await moto.createRateLimitTable(),
      PINPAGE_WORKER_FUNCTION: 'worker',
      PINPAGE_SEARCH_FUNCTION: 'search',
      PINPAGE_UPLOAD_MEGABYTES: '4',
      ...(endpoint
        ? { PINPAGE_ENDPOINT: 'encoders', AWS_ENDPOINT_URL_SAGEMAKER_RUNTIME: await waitForAddress(endpoint) }
        : { PINPAGE_ENCODERS_FUNCTION: 'encoders' }),
      ...settings,
    }
    const build = memoize((name: BundleName) =>
      buildBundle(name, join(directory, name)).then(() => join(directory, name)),
    )
    async function start(name: BundleName, env: Parameters<typeof startFunction>[1] = variables) {
      functions[name] = track(await startFunction(await build(name), env))
      return functions[name]
    }
    if (!endpoint) await start('encoders', models)
    const [api, worker] = await Promise.all([start('api'), start('worker'), start('inbox'), start('search')])

    const Filter = { Key: { FilterRules: [{ Name: 'prefix' as const, Value: PREFIXES.inbox }] } }
    const rule = { QueueArn: 'arn:minio:sqs::INBOX:webhook', Events: ['s3:ObjectCreated:*' as const], Filter }
    await minio.client.send(
      new PutBucketNotificationConfigurationCommand({
        Bucket: bucket,
        NotificationConfiguration: { QueueConfigurations: [rule] },
      }),
    )

    let polling = true
    const poller = (async () => {
      while (polling) {
        const { delivered, failed } = await moto.deliver(queue, worker.invoke)
        // A failed job is redelivered at once, without its backoff.
        for (const { receiptHandle } of failed) await moto.show(queue, receiptHandle)
        if (delivered.length === failed.length) await sleep(500)
      }
    })()
    stops.unshift(() => {
      polling = false
      return Promise.race([poller, sleep(10_000, undefined, { ref: false })]).catch(() => undefined)
    })

    const store = createS3Store(`s3://${bucket}`, { endpoint: minio.url })
    const key = await createKey(TENANT, store)
    return {
      directory,
      variables,
      store,
      key,
      moto,
      queue,
      endpoint,
      api,
      worker,
      functions,
      lambda,
      build,
      start,
      stop,
    }
  } catch (error) {
    await stop()
    throw error
  }
}
