import { z } from 'zod'
import { createApp } from '../../packages/api/app.ts'
import type { App } from '../../packages/api/context.ts'
import { createDynamoDbRateLimiter } from '../../packages/aws/dynamodb-rate-limiter.ts'
import { createLambdaTransport } from '../../packages/aws/lambda-transport.ts'
import { createS3Uploads } from '../../packages/aws/s3-uploads.ts'
import type { Heads } from '../../packages/core/ports/heads.ts'
import { readSettings } from '../../packages/core/settings.ts'
import { getOpenerFingerprint } from '../../packages/documents/fingerprint.ts'
import { documentSettings } from '../../packages/documents/settings.ts'
import { addWebPage, BUILT_ASSETS } from '../../packages/local/server/web-page.ts'
import { createRemoteOpener } from '../../packages/remote/remote-opener.ts'
import { createCloudService, type SdkConfig } from './service.ts'
import { cloudSettings, type Environment } from './settings.ts'

const edgeSettings = cloudSettings.extend({
  workerFunction: z.string().describe('The function that opens files and renders pages.'),
  rateLimitTable: z.string().describe("The DynamoDB table of the tenants' token buckets."),
  ocrLanguages: documentSettings.shape.ocrLanguages,
  pageSeconds: documentSettings.shape.pageSeconds,
})

/** The API and the web page, with no parser and no large model. */
export async function createEdgeApp(environment: Environment, heads: Heads, sdk?: SdkConfig): Promise<App> {
  const settings = readSettings(edgeSettings, environment)
  const worker = { name: settings.workerFunction, subject: 'The worker', errorCode: 'server_unreachable' } as const
  const opener = {
    ...createRemoteOpener(createLambdaTransport(worker, sdk?.('LAMBDA'))),
    // The worker has the same code and settings, so a question needn't invoke it for the fingerprint.
    getFingerprint: async () => getOpenerFingerprint(settings),
  }
  const { presigner, bucket, getOrigin } = createS3Uploads(settings.store, sdk?.('S3'))
  const rateLimiter = createDynamoDbRateLimiter(settings.rateLimitTable, settings.requestsPerMinute, sdk?.('DYNAMODB'))
  const app = createApp(createCloudService(settings, { opener, heads }, sdk), { presigner, bucket, rateLimiter })
  addWebPage(app, BUILT_ASSETS, await getOrigin())
  return app
}
