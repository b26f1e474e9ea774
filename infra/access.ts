import { RAW_MAIL_PREFIX } from '../packages/bots/mail/receipt.ts'
import { INDEX_TABLES_PREFIX } from '../packages/core/collections/keys.ts'
import { PREFIXES } from '../packages/service/prefixes.ts'
import type { Deployment } from './settings.ts'

// SST's `link` would grant every action on a resource, so each function lists its own.
export type Permission = sst.aws.FunctionPermissionArgs

const READ = ['s3:GetObject']
const WRITE = ['s3:PutObject', 's3:DeleteObject']
const INFERENCE_PROFILE_PREFIX = /^([a-z]{2}|us-gov|apac|global)\./

/** An ARN in the stage's own region and account. */
export function createArn(service: string, resource: $util.Input<string>): $util.Output<string> {
  const { partition } = aws.getPartitionOutput()
  return $interpolate`arn:${partition}:${service}:${aws.getRegionOutput().region}:${getAccountId()}:${resource}`
}

export function getAccountId(): $util.Output<string> {
  return aws.getCallerIdentityOutput().accountId
}

export function allowStoreAccess({ arn }: sst.aws.Bucket, user: 'api' | 'worker'): Permission[] {
  const getPrefixArns = (...prefixes: string[]): $util.Output<string>[] =>
    prefixes.map((it) => $interpolate`${arn}/${it}*`)
  return [
    // Without ListBucket, S3 returns 403 instead of 404 for a missing key.
    { actions: ['s3:ListBucket'], resources: [arn] },
    { actions: [...READ, ...WRITE], resources: getPrefixArns('') },
    // Only the operator creates keys, and a write to the inbox would trigger the functions again.
    { effect: 'deny', actions: WRITE, resources: getPrefixArns(PREFIXES.keys, PREFIXES.inbox) },
    user === 'api'
      ? { effect: 'deny', actions: [...READ, ...WRITE], resources: getPrefixArns(RAW_MAIL_PREFIX) }
      : { effect: 'deny', actions: READ, resources: getPrefixArns(PREFIXES.keys) },
  ]
}

export function allowIndexAccess({ arn }: sst.aws.Bucket): Permission[] {
  return [
    { actions: ['s3:ListBucket'], resources: [arn] },
    {
      actions: [...READ, ...WRITE, 's3:AbortMultipartUpload'],
      resources: [$interpolate`${arn}/${INDEX_TABLES_PREFIX}*`],
    },
  ]
}

export function allowSend(queue: sst.aws.Queue): Permission {
  return { actions: ['sqs:SendMessage'], resources: [queue.arn] }
}

export function allowConsume(...queues: sst.aws.Queue[]): Permission {
  return {
    actions: ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:ChangeMessageVisibility', 'sqs:GetQueueAttributes'],
    resources: queues.map((queue) => queue.arn),
  }
}

export function allowInvoke(target: { arn: $util.Output<string> }): Permission {
  return { actions: ['lambda:InvokeFunction'], resources: [target.arn] }
}

/** The objects that Textract's `S3Object` may name. */
export function allowTextractBucketReads({ textractBuckets }: Deployment): Permission[] {
  if (!textractBuckets) return []
  const { partition } = aws.getPartitionOutput()
  const locations = textractBuckets.split(',').map((entry) => entry.trim().replace(/^[^=]*=|\/$/g, ''))
  const getBucketArns = (names: string[]): $util.Output<string>[] =>
    names.map((name) => $interpolate`arn:${partition}:s3:::${name}`)
  return [
    { actions: ['s3:ListBucket'], resources: getBucketArns(locations.map((location) => location.split('/')[0]!)) },
    { actions: READ, resources: getBucketArns(locations.map((location) => `${location}/*`)) },
  ]
}

/** An inference profile's id is a model's id with a prefix such as `us.`, and it routes to that model in other regions. */
export function allowBedrockModel({ llmBedrockModel: id }: Deployment): Permission[] {
  if (!id) return []
  const { partition } = aws.getPartitionOutput()
  const modelId = id.replace(INFERENCE_PROFILE_PREFIX, '')
  const profiles = modelId === id ? [] : [createArn('bedrock', `inference-profile/${id}`)]
  const model = $interpolate`arn:${partition}:bedrock:*::foundation-model/${modelId}`
  return [{ actions: ['bedrock:InvokeModel'], resources: [...profiles, model] }]
}

export function allowSendMail({ mailFrom }: Deployment): Permission[] {
  if (!mailFrom) return []
  return [
    {
      actions: ['ses:SendEmail', 'ses:SendRawEmail'],
      // In SES's sandbox the recipient's identity is checked too, so the sender is fixed by a condition.
      resources: [createArn('ses', 'identity/*')],
      conditions: [{ test: 'StringEquals', variable: 'ses:FromAddress', values: [mailFrom] }],
    },
  ]
}

/** A role that one service may assume, with these statements and nothing else. */
export function createRole(name: string, service: string, statements: Permission[]): aws.iam.Role {
  const { json } = aws.iam.getPolicyDocumentOutput({
    statements: statements.map(({ actions, resources, conditions }) => ({ actions, resources, conditions })),
  })
  return new aws.iam.Role(name, {
    assumeRolePolicy: aws.iam.assumeRolePolicyForPrincipal({ Service: service }),
    inlinePolicies: [{ name: 'inline', policy: json }],
  })
}
