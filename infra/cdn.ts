import { type Functions, UPLOAD_MEGABYTES } from './functions.ts'
import type { Deployment } from './settings.ts'
import { createTextractLimit } from './textract-limit.ts'

// CloudFront's managed policies. Together they forward every header but Host, Authorization included.
const CACHING_DISABLED = '4135ea2d-6df8-44a3-9df3-4b5a84be39ad'
const ALL_VIEWER_EXCEPT_HOST = 'b689b0a8-53d0-40ab-baf2-68738e2966ac'

// CloudFront caches these for ten seconds by default, and one tenant's 404 is not another's.
const CACHED_ERRORS = [400, 403, 404, 405, 414, 500, 501, 502, 503, 504]

/** Returns the one URL of the API, the web page and Slack's events. */
export function createCdn({ api, slack }: Functions, { domain }: Deployment): $util.Output<string> {
  const cdn = new sst.aws.Cdn('Cdn', {
    domain,
    origins: Object.entries({ api, slack }).map(([originId, { url }]) => ({
      originId,
      domainName: url.apply((functionUrl) => new URL(functionUrl).host),
      customOriginConfig: {
        httpPort: 80,
        httpsPort: 443,
        originProtocolPolicy: 'https-only',
        originSslProtocols: ['TLSv1.2'],
        // The API's deadline, and a cold start before it.
        originReadTimeout: 40,
      },
    })),
    defaultCacheBehavior: createProxyBehavior('api'),
    orderedCacheBehaviors: [
      { ...createProxyBehavior('slack'), pathPattern: '/slack/events' },
      {
        ...createProxyBehavior('api'),
        pathPattern: '/textract*',
        functionAssociations: [{ eventType: 'viewer-request', functionArn: createTextractLimit(UPLOAD_MEGABYTES).arn }],
      },
    ],
    customErrorResponses: CACHED_ERRORS.map((errorCode) => ({ errorCode, errorCachingMinTtl: 0 })),
  })
  return domain ? $output(`https://${domain}`) : cdn.url
}

function createProxyBehavior(targetOriginId: string): aws.types.input.cloudfront.DistributionDefaultCacheBehavior {
  return {
    targetOriginId,
    viewerProtocolPolicy: 'redirect-to-https',
    allowedMethods: ['DELETE', 'GET', 'HEAD', 'OPTIONS', 'PATCH', 'POST', 'PUT'],
    cachedMethods: ['GET', 'HEAD'],
    cachePolicyId: CACHING_DISABLED,
    originRequestPolicyId: ALL_VIEWER_EXCEPT_HOST,
  }
}
