import { REQUEST_TIMEOUTS } from '../../packages/aws/errors.ts'
import type { SdkConfig } from './service.ts'
import type { Environment } from './settings.ts'

/** The SDK's build for the web reads none of its own variables. */
export function createSdkConfig(environment: Environment): SdkConfig {
  return (service) => ({
    region: environment.AWS_REGION,
    endpoint: environment[`AWS_ENDPOINT_URL_${service}`] ?? environment.AWS_ENDPOINT_URL,
    credentials: {
      accessKeyId: environment.AWS_ACCESS_KEY_ID,
      secretAccessKey: environment.AWS_SECRET_ACCESS_KEY,
      sessionToken: environment.AWS_SESSION_TOKEN,
    },
    // `fetch` has no inactivity timeout. The other clients set a timeout for each call.
    ...(['S3', 'SQS', 'DYNAMODB'].includes(service) && {
      requestHandler: { requestTimeout: REQUEST_TIMEOUTS.socketTimeout },
    }),
  })
}
