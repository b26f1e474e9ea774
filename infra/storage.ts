import { RAW_MAIL_PREFIX } from '../packages/bots/mail/receipt.ts'
import { PREFIXES } from '../packages/service/prefixes.ts'
import { getAccountId } from './access.ts'
import { getMailRuleArn } from './mail.ts'
import type { Deployment } from './settings.ts'

// Documents have no rule here: one would expire their objects one by one. The daily sweep deletes each as a whole.
const EXPIRATION_DAYS = { [PREFIXES.uploads]: 2, [RAW_MAIL_PREFIX]: 7, [PREFIXES.replies]: 30 }

// The bucket outlives its stage, so the rules that protect it must too.
const RETAINED = { retainOnDelete: true }
const retainResource = (_: unknown, options: $util.CustomResourceOptions): undefined =>
  void Object.assign(options, RETAINED)

/** Private, encrypted, and for HTTPS only. It has no versioning, so that a deletion is permanent. */
export function createBucket(settings: Deployment): sst.aws.Bucket {
  const bucket = new sst.aws.Bucket('Store', {
    cors: false,
    transform: { bucket: { forceDestroy: false }, policy: retainResource, publicAccessBlock: retainResource },
    policy: settings.mailFrom
      ? [
          {
            actions: ['s3:PutObject'],
            principals: [{ type: 'service', identifiers: ['ses.amazonaws.com'] }],
            paths: [`${RAW_MAIL_PREFIX}*`],
            conditions: [
              { test: 'StringEquals', variable: 'aws:SourceAccount', values: [getAccountId()] },
              { test: 'StringEquals', variable: 'aws:SourceArn', values: [getMailRuleArn(settings)] },
            ],
          },
        ]
      : [],
  })
  new aws.s3.BucketServerSideEncryptionConfiguration(
    'StoreEncryption',
    {
      bucket: bucket.name,
      rules: [{ applyServerSideEncryptionByDefault: { sseAlgorithm: 'AES256' } }],
    },
    RETAINED,
  )
  new aws.s3.BucketLifecycleConfiguration(
    'StoreExpiry',
    {
      bucket: bucket.name,
      rules: [
        ...Object.entries(EXPIRATION_DAYS).map(([prefix, days]) => ({
          id: prefix,
          status: 'Enabled',
          filter: { prefix },
          expiration: { days },
        })),
        { id: 'parts', status: 'Enabled', filter: {}, abortIncompleteMultipartUpload: { daysAfterInitiation: 2 } },
      ],
    },
    RETAINED,
  )
  return bucket
}

export function watchInbox(bucket: sst.aws.Bucket, trigger: sst.aws.Function): void {
  const permission = new aws.lambda.Permission('InboxFromStore', {
    action: 'lambda:InvokeFunction',
    function: trigger.name,
    principal: 's3.amazonaws.com',
    sourceArn: bucket.arn,
    // A bucket's ARN names no account.
    sourceAccount: getAccountId(),
  })
  const lambdaFunctions = [
    { lambdaFunctionArn: trigger.arn, events: ['s3:ObjectCreated:*'], filterPrefix: PREFIXES.inbox },
  ]
  new aws.s3.BucketNotification('InboxEvents', { bucket: bucket.name, lambdaFunctions }, { dependsOn: permission })
}

/** Lets the web page upload a large file directly to the bucket. */
export function allowUploadsFrom(bucket: sst.aws.Bucket, origin: $util.Input<string>): void {
  new aws.s3.BucketCorsConfiguration('StoreUploads', {
    bucket: bucket.name,
    corsRules: [
      { allowedOrigins: [origin], allowedMethods: ['PUT'], allowedHeaders: ['content-type', 'x-amz-checksum-sha256'] },
    ],
  })
}
