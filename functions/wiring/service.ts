import { memoize } from 'es-toolkit'
import { createLambdaTransport } from '../../packages/aws/lambda-transport.ts'
import { createS3Store } from '../../packages/aws/s3-store.ts'
import { createSageMakerEncoders } from '../../packages/aws/sagemaker-encoders.ts'
import { createSqsQueue } from '../../packages/aws/sqs-queue.ts'
import { type Adapters, createEngine } from '../../packages/core/engine.ts'
import { PinpageError } from '../../packages/core/errors.ts'
import type { Encoders } from '../../packages/core/ports/encoders.ts'
import { createLanguageModel } from '../../packages/llm/language-model.ts'
import { createRemoteCollectionIndex } from '../../packages/remote/collection-index-protocol.ts'
import { createRemoteEncoders } from '../../packages/remote/remote-encoders.ts'
import type { Service } from '../../packages/service/service.ts'
import { log } from './log.ts'
import type { CloudSettings } from './settings.ts'

/** Settings for each service's client, on a platform where the SDK can't find its own. */
export type SdkConfig = (
  service: 'S3' | 'SQS' | 'DYNAMODB' | 'LAMBDA' | 'SAGEMAKER_RUNTIME' | 'BEDROCK_RUNTIME',
) => object

// The search function's own timeout. Optimising a large table takes minutes.
const SEARCH_TIMEOUT_MS = 840_000

export function createCloudService(
  settings: CloudSettings,
  { opener, heads }: Pick<Adapters, 'opener' | 'heads'>,
  sdk?: SdkConfig,
): Service {
  const store = createS3Store(settings.store, sdk?.('S3'))
  const search = {
    name: settings.searchFunction,
    subject: 'The search function',
    errorCode: 'store_unavailable',
  } as const
  const collectionIndex = createRemoteCollectionIndex(
    createLambdaTransport(search, { timeoutMs: SEARCH_TIMEOUT_MS, ...sdk?.('LAMBDA') }),
  )
  return {
    engine: createEngine({
      store,
      collectionIndex,
      opener,
      heads,
      languageModel: createLanguageModel(settings, sdk?.('BEDROCK_RUNTIME')),
      settings,
      encoders: createCloudEncoders(settings, sdk),
    }),
    queue: createSqsQueue(settings.queue, sdk?.('SQS')),
    openBucket: memoize((name: string) => createS3Store(`s3://${name}`, sdk?.('S3'))),
    settings,
    log,
  }
}

export function createCloudEncoders(
  { endpoint, encodersFunction: name }: Pick<CloudSettings, 'endpoint' | 'encodersFunction'>,
  sdk?: SdkConfig,
): Encoders {
  if (endpoint) return createSageMakerEncoders(endpoint, sdk?.('SAGEMAKER_RUNTIME'))
  if (!name) throw new PinpageError('invalid_setting', 'Set PINPAGE_ENDPOINT or PINPAGE_ENCODERS_FUNCTION.')
  const target = { name, subject: "The encoders' function", errorCode: 'encoders_unavailable' } as const
  return createRemoteEncoders(createLambdaTransport(target, sdk?.('LAMBDA')))
}
