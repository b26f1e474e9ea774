import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import {
  allowBedrockModel,
  allowConsume,
  allowIndexAccess,
  allowInvoke,
  allowSend,
  allowSendMail,
  allowStoreAccess,
  allowTextractBucketReads,
  type Permission,
} from './access.ts'
import type { DeployedEncoders } from './image.ts'
import type { Queues } from './queues.ts'
import { createRateLimitTable } from './rate-limits.ts'
import type { Deployment } from './settings.ts'

export type Functions = Record<'api' | 'worker' | 'search' | 'inbox' | 'slack', sst.aws.Function> & {
  mail?: sst.aws.Function
}
type Parts = { settings: Deployment; bucket: sst.aws.Bucket; queues: Queues; encoders: DeployedEncoders }
type Args = Omit<sst.aws.FunctionArgs, 'handler' | 'permissions'> & { permissions: Permission[] }

// Lambda allocates one vCPU for this much memory.
const ONE_VCPU_MEMORY = '1769 MB'
// Lambda limits a request to 6 MB, and a file grows by a third in base64.
export const UPLOAD_MEGABYTES = 4

export function createFunctions({ settings, bucket, queues, encoders }: Parts): Functions {
  const { jobs, messages, deadEvents } = queues
  const readSecret = (name: string): $util.Output<string> => new sst.Secret(name, '').value
  const slackSecrets = {
    SLACK_SIGNING_SECRET: readSecret('SlackSigningSecret'),
    SLACK_BOT_TOKEN: readSecret('SlackBotToken'),
  }
  const store = { PINPAGE_STORE: $interpolate`s3://${bucket.name}` }
  // With no placeholder, a missing secret stops the deployment.
  const webhook = settings.webhookUrl && { PINPAGE_WEBHOOK_SECRET: new sst.Secret('WebhookSecret').value }
  const llmKey = settings.llmUrl && { PINPAGE_LLM_KEY: readSecret('LlmKey') }
  // A function of its own, since the search engine's binary leaves no room for other code under Lambda's size limit.
  const search = createFunction('Search', {
    memory: '3008 MB',
    // Building an index spills to temporary files.
    storage: '10 GB',
    // The worker waits for it, and has 15 minutes.
    timeout: '14 minutes',
    environment: store,
    permissions: allowIndexAccess(bucket),
  })
  const engine = {
    variables: {
      ...settings.variables,
      ...store,
      ...webhook,
      ...llmKey,
      ...encoders.variables,
      PINPAGE_QUEUE: jobs.url,
      PINPAGE_SEARCH_FUNCTION: search.name,
    },
    permissions: [
      allowSend(jobs),
      allowInvoke(search),
      encoders.permission,
      ...allowTextractBucketReads(settings),
      ...allowBedrockModel(settings),
    ],
  }

  const worker = createFunction('Worker', {
    memory: '3008 MB',
    // Large PDFs are read from temporary files: up to 1 GB of cached ones, and 1 GB that is being opened.
    storage: '2 GB',
    timeout: '15 minutes',
    environment: { ...engine.variables, ...slackSecrets },
    permissions: [
      ...engine.permissions,
      ...allowStoreAccess(bucket, 'worker'),
      allowConsume(jobs, messages),
      ...allowSendMail(settings),
    ],
  })
  for (const [name, queue] of Object.entries({ Jobs: jobs, Messages: messages })) {
    new aws.lambda.EventSourceMapping(`WorkerFrom${name}`, {
      eventSourceArn: queue.arn,
      functionName: worker.name,
      // A job uses a whole worker, so the parts of a long document each get one.
      batchSize: 1,
      functionResponseTypes: ['ReportBatchItemFailures'],
      scalingConfig: { maximumConcurrency: settings.mostWorkers },
    })
  }
  // The sweep of a large store queues its own next step, and Lambda would stop that as a loop at the sixteenth.
  new aws.lambda.FunctionRecursionConfig('WorkerSweeps', { functionName: worker.name, recursiveLoop: 'Allow' })

  const rateLimits = createRateLimitTable()
  const api = createFunction('Api', {
    // The response is sent by the deadline, and streaming lets the function finish its tasks after that.
    streaming: true,
    timeout: '5 minutes',
    url: { cors: false },
    environment: {
      ...engine.variables,
      PINPAGE_WORKER_FUNCTION: worker.name,
      PINPAGE_RATE_LIMIT_TABLE: rateLimits.name,
      PINPAGE_UPLOAD_MEGABYTES: String(UPLOAD_MEGABYTES),
    },
    permissions: [
      ...engine.permissions,
      ...allowStoreAccess(bucket, 'api'),
      allowInvoke(worker),
      { actions: ['dynamodb:UpdateItem'], resources: [rateLimits.arn] },
    ],
  })

  const slack = createFunction('Slack', {
    url: { cors: false },
    environment: { ...slackSecrets, PINPAGE_QUEUE: messages.url },
    permissions: [allowSend(messages)],
  })

  /** Lambda makes three attempts for an event, and without a destination then drops it. */
  const createTrigger = (name: string, queue: sst.aws.Queue, variables: object): sst.aws.Function =>
    createFunction(name, {
      environment: { ...variables, PINPAGE_QUEUE: queue.url },
      permissions: [allowSend(queue), allowSend(deadEvents)],
      retries: 2,
      transform: { eventInvokeConfig: { destinationConfig: { onFailure: { destination: deadEvents.arn } } } },
    })

  const mail = settings.mailFrom ? createTrigger('Mail', messages, settings.variables) : undefined
  return { api, worker, search, slack, inbox: createTrigger('Inbox', jobs, {}), ...(mail && { mail }) }
}

/** Deploys the same bundle that the tests run, instead of one from SST's own bundler. */
function createFunction(name: string, args: Args): sst.aws.Function {
  const entry = name.toLowerCase()
  const bundles = join($cli.paths.work, 'bundles')
  const bundle = join(bundles, entry)
  const script = ['functions/bundling/main.ts', entry, bundles]
  execFileSync('node', script, { cwd: $cli.paths.root })
  return new sst.aws.Function(name, {
    bundle,
    handler: 'index.handler',
    memory: ONE_VCPU_MEMORY,
    dev: false,
    ...args,
    // SST's type for `runtime` ends at Node 24.
    transform: { ...args.transform, function: { runtime: 'nodejs26.x' } },
  })
}
