import { once } from 'node:events'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { runInNewContext } from 'node:vm'
import { pick, sum } from 'es-toolkit'
import { type UnzipFileInfo, unzipSync } from 'fflate'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { readDeployment } from '../infra/settings.ts'
import { installPlatform, PLATFORM } from '../infra/testing/platform.ts'
import type { Synthesis } from '../infra/testing/synthesize.ts'
import { MAX_DELIVERIES } from '../packages/aws/deliveries.ts'
import { startFunction } from './testing/functions.ts'
import { startServer } from './testing/loopback.ts'
import { isProgramMissing, ROOT, startProgram } from './testing/programs.ts'

type Statement = { effect?: string; actions: string[]; resources: string[]; conditions?: object[] }

const ALL_SETTINGS = {
  PINPAGE_MAIL_FROM: 'ask@docs.example.com',
  PINPAGE_MAIL_ALLOW: 'example.com',
  PINPAGE_RETENTION_DAYS: '90',
  PINPAGE_PRECISION: 'fp32',
  PINPAGE_PAGE_CACHE_MB: '512',
  PINPAGE_TEXTRACT_BUCKETS: 'acme=invoices, beta=shared/beta/',
  PINPAGE_ALARM_EMAIL: 'ops@example.com',
  PINPAGE_WEBHOOK_URL: 'https://hooks.invalid/',
  PINPAGE_LLM_BEDROCK_MODEL: 'us.amazon.nova-pro-v1:0',
  SST_SECRET_WebhookSecret: `whsec_${'a'.repeat(32)}`,
  SST_SECRET_SlackSigningSecret: 'signing',
  SST_SECRET_SlackBotToken: 'token',
  // A setting of the machine that deploys, which must not reach the functions.
  PINPAGE_STORE: '/home/someone/store',
}

async function runNode(args: string[], env = {}) {
  const program = startProgram(process.execPath, args, env)
  const [status] = await once(program.child, 'close')
  expect(status, program.output()).toBe(0)
}

/** Pulumi wraps a value that holds a secret. */
const unwrapSecret = (_: string, value: Record<string, unknown> | null) =>
  value?.['4dabf18193072939515e22adb298388d'] ? value.value : value

function inspectStack({ resources, ...rest }: Synthesis, work: string) {
  const findAll = (type: string) =>
    resources.filter((resource) => resource.type.endsWith(`:${type}`) && /^(?!sst)/.test(resource.type))
  const getInputs = (type: string, name = '') =>
    findAll(type).find((resource) => resource.name.startsWith(name))!.inputs
  const getStatements = (role: string): Statement[] => JSON.parse(getInputs('Role', role).inlinePolicies[0].policy)
  /** One line for each statement, with the ARNs shortened to service and name. */
  const getPermissions = (role: string) =>
    getStatements(role).map(({ effect = 'Allow', actions, resources }) => {
      const names = resources.map((arn) => arn.replace(/^arn:aws:([\w-]+):[^:]*:[^:]*:/, '$1/'))
      return `${effect} ${actions.join(' ')} on ${names.join(' ')}`
    })
  return { ...rest, work, findAll, getInputs, getStatements, getPermissions }
}

test('validates the settings before it deploys anything', () => {
  expect(readDeployment({ PINPAGE_ENCODERS: 'CPU' }, 'production').encoders).toBe('cpu')
  expect(readDeployment({ PINPAGE_ENCODERS: 'gpu' }, 'trial').encoders).toBe('gpu')
  expect(() => readDeployment({ PINPAGE_RETENTION_DAYS: 'never' }, 'trial')).toThrow('PINPAGE_RETENTION_DAYS')
  expect(() => readDeployment({ PINPAGE_MAIL_FROM: 'a@example.com' }, 'trial')).toThrow('PINPAGE_MAIL_ALLOW')
  expect(() => readDeployment({ PINPAGE_PRECISION: 'int8' }, 'production')).toThrow('fp16 or fp32')
  expect(() => readDeployment({ PINPAGE_MODE: 'reason' }, 'trial')).toThrow('PINPAGE_LLM_BEDROCK_MODEL')
  expect(() => readDeployment({ PINPAGE_LLM_BEDROCK_MODEL: '*' }, 'trial')).toThrow('PINPAGE_LLM_BEDROCK_MODEL')
  expect(readDeployment({ PINPAGE_LLM_KEY: 'secret' }, 'trial').variables).toEqual({})
  expect(readDeployment({ PINPAGE_ENCODER_MEGABYTES: '3008' }, 'trial').encoderMegabytes).toBe(3008)
})

describe.skipIf(isProgramMissing('infra') || process.platform !== 'linux')('sst.config.ts', () => {
  let directory: string
  let failingServer: Awaited<ReturnType<typeof startServer>>
  let gpu: ReturnType<typeof inspectStack>
  let cpu: ReturnType<typeof inspectStack>

  async function synthesize(stage: string, settings: object) {
    const work = join(directory, stage)
    const script = ['infra/testing/synthesize.ts', stage, work]
    await runNode(script, {
      ...settings,
      AWS_ENDPOINT_URL: failingServer.url,
      PULUMI_SKIP_UPDATE_CHECK: 'true',
      SST_TELEMETRY_DISABLED: '1',
      HOME: directory,
    })
    return inspectStack(JSON.parse(await readFile(join(work, 'synthesis.json'), 'utf8'), unwrapSecret), work)
  }

  beforeAll(async () => {
    directory = await mkdtemp(join(tmpdir(), 'pinpage-infra-'))
    failingServer = await startServer(({ response }) => response.writeHead(500).end())
    await installPlatform(join(directory, 'clone'))
    ;[gpu, cpu] = await Promise.all([synthesize('production', ALL_SETTINGS), synthesize('trial', {})])
  }, 600_000)
  afterAll(() => {
    failingServer.stop()
    return rm(directory, { recursive: true, force: true })
  })

  test(
    "type-checks against SST's components",
    () => runNode(['node_modules/typescript/bin/tsc', '-p', 'infra']),
    600_000,
  )

  test('tests against the provider versions that `sst install` selects', async () => {
    const [platform, infra] = await Promise.all(
      [PLATFORM, join(ROOT, 'infra')].map(async (path) =>
        JSON.parse(await readFile(join(path, 'package.json'), 'utf8')),
      ),
    )
    expect(platform.dependencies).toMatchObject(pick(infra.devDependencies, ['@pulumi/aws', '@pulumi/docker-build']))
  })

  test('keeps the bucket and its protections, and nothing else, when any stage is removed', () => {
    for (const stack of [gpu, cpu]) {
      expect(new Set(stack.retained)).toEqual(
        new Set(['StoreBucket', 'StorePublicAccessBlock', 'StorePolicy', 'StoreEncryption', 'StoreExpiry']),
      )
      expect(stack.getInputs('Bucket').forceDestroy).toBe(false)
    }
    expect(gpu.app.protect).toBe(true)
  })

  test('expires every log, including that of the endpoint', () => {
    const logGroups = gpu.findAll('LogGroup').map(({ inputs }) => inputs)
    expect(logGroups.map(({ name }) => name)).toContain(`/aws/sagemaker/Endpoints/${gpu.getInputs('Endpoint').name}`)
    for (const { retentionInDays } of logGroups) expect(retentionInDays).toBe(30)
  })

  test("builds the default modes' models into the image, and passes the models' settings to it", async () => {
    const MODELS = 'minilm reranker reader t5 smolvlm siglip multilingual multirank'
    expect(gpu.getInputs('Image').buildArgs).toEqual({ MODELS, PRECISION: 'fp32' })
    expect(cpu.getInputs('Image').buildArgs).toEqual({ MODELS, PRECISION: '' })
    expect(gpu.getInputs('Model').primaryContainer.environment).toEqual({ PINPAGE_PAGE_CACHE_MB: '512' })
    const dockerfile = await readFile(join(ROOT, 'infra/Dockerfile'), 'utf8')
    expect(dockerfile).toContain(`ARG MODELS="${MODELS}"`)
    for (const name of ['source', 'cuda', 'cpu']) {
      const stage = dockerfile.split(/^FROM \S+ AS /m).find((text) => text.startsWith(`${name}\n`))
      expect(stage).toMatch(/^ARG PRECISION\nENV .*PINPAGE_PRECISION=\$PRECISION/m)
    }
  })

  test("rejects a Textract request that is too large for Lambda at the CDN, in Textract's format", () => {
    const { code } = gpu.getInputs('Function', 'TextractLimit')
    const handleRequest = (request: object) => runInNewContext(`${code}; handler(event)`, { event: { request } })
    const createRequest = (byteCount: number) => ({ headers: { 'content-length': { value: String(byteCount) } } })
    for (const request of [createRequest(5_400_000), { headers: {} }]) expect(handleRequest(request)).toBe(request)
    const { statusCode, body } = handleRequest(createRequest(6 * 2 ** 20))
    expect([statusCode, JSON.parse(body)]).toMatchObject([
      400,
      { __type: 'DocumentTooLargeException', Message: expect.stringMatching(/4 MB.*S3Object/) },
    ])
  })

  test('puts the encoders on an autoscaling GPU endpoint in production', () => {
    expect(gpu.getInputs('Image')).toMatchObject({ target: 'cuda', platforms: ['linux/amd64'] })
    expect(gpu.getInputs('Model')).toMatchObject({ enableNetworkIsolation: true })
    expect(gpu.getInputs('EndpointConfiguration').productionVariants).toMatchObject([
      { instanceType: 'ml.g4dn.xlarge' },
    ])
    expect(gpu.getInputs('Target')).toMatchObject({ resourceId: 'endpoint/encoders/variant/encoders', maxCapacity: 4 })
    expect(gpu.getInputs('Policy')).toMatchObject({ resourceId: gpu.getInputs('Target').resourceId })
    expect(gpu.findAll('Function').map(({ name }) => name)).not.toContain('Encoders')
  })

  test('puts them in a function in any other stage, with nothing billed by the hour and no mail', () => {
    expect(cpu.getInputs('Image').target).toBe('cpu')
    expect(cpu.getInputs('Function', 'Encoders')).toMatchObject({ packageType: 'Image', memorySize: 10_240 })
    expect([...cpu.findAll('Endpoint'), ...cpu.findAll('ReceiptRule')]).toEqual([])
    expect(cpu.outputs).toMatchObject({ url: 'https://cdn.invalid', store: 's3://StoreBucket' })
  })

  test("the Dockerfile has the stack's targets, and names only files that exist", async () => {
    const dockerfile = await readFile(gpu.getInputs('Image').dockerfile.location, 'utf8')
    for (const stack of [gpu, cpu])
      expect(dockerfile).toMatch(new RegExp(`^FROM \\S+ AS ${stack.getInputs('Image').target}$`, 'm'))
    for (const [, script] of dockerfile.matchAll(/ node (\S+\.[jt]s)/g)) await readFile(join(ROOT, script!))
  })

  const STORE = [
    'Allow s3:ListBucket on s3/StoreBucket',
    'Allow s3:GetObject s3:PutObject s3:DeleteObject on s3/StoreBucket/*',
    'Deny s3:PutObject s3:DeleteObject on s3/StoreBucket/_keys/* s3/StoreBucket/inbox/*',
  ]
  const API = [
    ...STORE,
    'Deny s3:GetObject s3:PutObject s3:DeleteObject on s3/StoreBucket/_mail/*',
    'Allow lambda:InvokeFunction on lambda/WorkerFunction',
    'Allow dynamodb:UpdateItem on dynamodb/RateLimits',
  ]
  const WORKER = [
    ...STORE,
    'Deny s3:GetObject on s3/StoreBucket/_keys/*',
    'Allow sqs:ReceiveMessage sqs:DeleteMessage sqs:ChangeMessageVisibility sqs:GetQueueAttributes on sqs/JobsQueue sqs/MessagesQueue',
  ]
  const SEARCH = [
    'Allow s3:ListBucket on s3/StoreBucket',
    'Allow s3:GetObject s3:PutObject s3:DeleteObject s3:AbortMultipartUpload on s3/StoreBucket/_search/tables/*',
  ]
  const INVOKE_SEARCH = 'Allow lambda:InvokeFunction on lambda/SearchFunction'
  const formatSendPermission = (queue: string) => `Allow sqs:SendMessage on sqs/${queue}Queue`

  test('gives each role exactly these permissions, with GPU encoders', () => {
    const engine = [
      formatSendPermission('Jobs'),
      INVOKE_SEARCH,
      'Allow sagemaker:InvokeEndpoint on sagemaker/encoders',
      'Allow s3:ListBucket on s3/invoices s3/shared',
      'Allow s3:GetObject on s3/invoices/* s3/shared/beta/*',
      'Allow bedrock:InvokeModel on bedrock/inference-profile/us.amazon.nova-pro-v1:0 bedrock/foundation-model/amazon.nova-pro-v1:0',
    ]
    expect(Object.fromEntries(gpu.findAll('Role').map(({ name }) => [name, gpu.getPermissions(name)]))).toEqual({
      ApiRole: [...engine, ...API],
      WorkerRole: [...engine, ...WORKER, 'Allow ses:SendEmail ses:SendRawEmail on ses/identity/*'],
      SearchRole: SEARCH,
      InboxRole: [formatSendPermission('Jobs'), formatSendPermission('DeadEvents')],
      MailRole: [formatSendPermission('Messages'), formatSendPermission('DeadEvents')],
      SlackRole: [formatSendPermission('Messages')],
      EncodersRole: [
        'Allow ecr:BatchCheckLayerAvailability ecr:BatchGetImage ecr:GetDownloadUrlForLayer on ecr/encoders',
        'Allow logs:CreateLogGroup logs:CreateLogStream logs:DescribeLogStreams logs:PutLogEvents on logs/log-group:/aws/sagemaker/Endpoints/encoders-*',
        'Allow ecr:GetAuthorizationToken cloudwatch:PutMetricData on *',
      ],
    })
    expect(gpu.getStatements('WorkerRole').at(-1)!.conditions).toEqual([
      { test: 'StringEquals', variable: 'ses:FromAddress', values: [ALL_SETTINGS.PINPAGE_MAIL_FROM] },
    ])
  })

  test('gives each role exactly these permissions, with CPU encoders', () => {
    const engine = [formatSendPermission('Jobs'), INVOKE_SEARCH, 'Allow lambda:InvokeFunction on lambda/Encoders']
    expect(Object.fromEntries(cpu.findAll('Role').map(({ name }) => [name, cpu.getPermissions(name)]))).toEqual({
      ApiRole: [...engine, ...API],
      WorkerRole: [...engine, ...WORKER],
      SearchRole: SEARCH,
      InboxRole: [formatSendPermission('Jobs'), formatSendPermission('DeadEvents')],
      SlackRole: [formatSendPermission('Messages')],
      EncodersRole: ['Allow logs:CreateLogStream logs:PutLogEvents on cloudwatch/EncodersLogs:*'],
    })
    const managed = [...cpu.findAll('Role'), ...gpu.findAll('Role')].flatMap(
      ({ inputs }) => inputs.managedPolicyArns ?? [],
    )
    expect(new Set(managed)).toEqual(new Set(['arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole']))
  })

  test('opens only the API and Slack to the public, and admits a service only for this account', () => {
    const permissions = gpu.findAll('Permission').map(({ inputs }) => inputs)
    const open = permissions.filter(({ principal }) => principal === '*')
    expect(new Set(open.map((it) => it.function))).toEqual(new Set(['ApiFunction', 'SlackFunction']))
    for (const it of open) expect(it.functionUrlAuthType === 'NONE' || it.invokedViaFunctionUrl).toBe(true)
    const bound = { sourceAccount: '123456789012', sourceArn: expect.stringMatching(/^arn:[^*]+$/) }
    expect(permissions.filter((it) => !open.includes(it))).toMatchObject([bound, bound])
    for (const { inputs } of gpu.findAll('FunctionUrl')) expect(inputs.cors).toBeUndefined()
  })

  test('keeps the bucket private and encrypted, and expires nothing of a document', () => {
    const blocks = {
      blockPublicAcls: true,
      blockPublicPolicy: true,
      ignorePublicAcls: true,
      restrictPublicBuckets: true,
    }
    expect(gpu.getInputs('BucketPublicAccessBlock')).toMatchObject(blocks)
    expect(gpu.getInputs('BucketServerSideEncryptionConfiguration').rules).toHaveLength(1)
    expect(JSON.parse(gpu.getInputs('BucketPolicy').policy)).toMatchObject([
      { effect: 'Deny', conditions: [{ variable: 'aws:SecureTransport' }] },
      { actions: ['s3:PutObject'], resources: ['arn:aws:s3:::StoreBucket/_mail/*'], conditions: [{}, {}] },
    ])
    expect(gpu.getInputs('BucketCorsConfiguration').corsRules).toMatchObject([
      { allowedOrigins: ['https://cdn.invalid'], allowedMethods: ['PUT'] },
    ])
    const rules: { expiration?: object; filter: { prefix?: string } }[] =
      gpu.getInputs('BucketLifecycleConfiguration').rules
    expect(rules.filter((it) => it.expiration).map((it) => it.filter.prefix)).toEqual([
      '_uploads/',
      '_mail/',
      '_replies/',
    ])
    expect(gpu.getInputs('BucketNotification').lambdaFunctions).toMatchObject([{ filterPrefix: 'inbox/' }])
  })

  test('retries single jobs as often as the worker expects, and raises an alarm for dead letters', () => {
    for (const name of ['Jobs', 'Messages']) {
      const queue = gpu.getInputs('Queue', name)
      expect(JSON.parse(queue.redrivePolicy).maxReceiveCount).toBe(MAX_DELIVERIES)
      expect(queue.visibilityTimeoutSeconds).toBeGreaterThan(gpu.getInputs('Function', 'Worker').timeout)
      expect(gpu.getInputs('EventSourceMapping', `WorkerFrom${name}`).functionResponseTypes).toEqual([
        'ReportBatchItemFailures',
      ])
    }
    expect(gpu.getInputs('FunctionEventInvokeConfig', 'Inbox').destinationConfig.onFailure.destination).toMatch(
      /DeadEvents/,
    )
    expect(gpu.getInputs('MetricAlarm', 'dead-jobs')).toMatchObject({
      dimensions: { QueueName: 'DeadJobsQueue' },
      threshold: 1,
    })
    for (const { inputs } of gpu.findAll('MetricAlarm')) expect(inputs.alarmActions).toEqual([gpu.outputs.alarms])
  })

  test('disables caching in the CDN, and sets its timeout above the API deadline', () => {
    const cdn = gpu.getInputs('Distribution')
    expect(cdn.orderedCacheBehaviors).toMatchObject([
      { pathPattern: '/slack/events', targetOriginId: 'slack' },
      { pathPattern: '/textract*', targetOriginId: 'api', functionAssociations: [{ eventType: 'viewer-request' }] },
    ])
    expect(cdn.customErrorResponses).toContainEqual({ errorCode: 404, errorCachingMinTtl: 0 })
    expect(cdn.origins[0].customOriginConfig.originReadTimeout).toBeGreaterThan(25)
    expect(gpu.getInputs('FunctionUrl', 'Api').invokeMode).toBe('RESPONSE_STREAM')
  })

  test("receives mail without replacing the account's active rules", () => {
    expect(gpu.getInputs('ReceiptRule')).toMatchObject({
      scanEnabled: true,
      s3Actions: [{ position: 1, objectKeyPrefix: '_mail/' }],
    })
    expect(gpu.findAll('ActiveReceiptRuleSet')).toEqual([])
    expect(gpu.outputs.mailRecords).toContain('docs.example.com MX 10 inbound-smtp.us-east-1.amazonaws.com')
  })

  test('gives secrets only to the functions that use them', () => {
    const holders = gpu.findAll('Function').filter(({ inputs }) => inputs.environment?.variables.SLACK_BOT_TOKEN)
    expect(holders.map(({ name }) => name).sort()).toEqual(['SlackFunction', 'WorkerFunction'])
  })

  test.each(['Api', 'Worker', 'Search', 'Inbox', 'Slack', 'Mail'])(
    'gives the %s bundle the variables that it needs to start',
    async (name) => {
      for (const stack of name === 'Mail' ? [gpu] : [gpu, cpu]) {
        const { runtime, handler, environment } = stack.getInputs('Function', name)
        expect([runtime, handler]).toEqual(['nodejs26.x', 'index.handler'])
        const bundle = join(stack.work, 'bundles', name.toLowerCase())
        await (await startFunction(bundle, { ...environment.variables, AWS_ENDPOINT_URL: failingServer.url })).stop()
      }
      expect(failingServer.requests).toEqual([])
    },
  )

  async function readZipContents(name: string) {
    const zip = await readFile(join(gpu.work, 'artifacts', name, 'code.zip'))
    const files: Record<string, number> = {}
    const filter = ({ name, originalSize }: UnzipFileInfo) => {
      files[name] = originalSize
      return false
    }
    unzipSync(zip, { filter })
    return { zipped: zip.length, files }
  }

  test.each(['Api', 'Inbox', 'Slack', 'Mail'])(
    'zips %s to under 10 MB, with no native code, parser or adapter',
    async (name) => {
      const { zipped, files } = await readZipContents(name)
      expect(zipped).toBeLessThan(10_000_000)
      const binaries = Object.keys(files).filter((file) =>
        /\.(node|so|wasm|safetensors)\b(?!.*\.js$)|node_modules/.test(file),
      )
      expect(binaries).toEqual(name === 'Api' ? ['ort.wasm'] : [])
    },
  )

  test("keeps the worker within Lambda's 250 MB", async () => {
    expect(sum(Object.values((await readZipContents('Worker')).files))).toBeLessThan(250_000_000)
  })

  test("keeps the search function within Lambda's 262,144,000 bytes", async () => {
    expect(sum(Object.values((await readZipContents('Search')).files))).toBeLessThan(262_144_000)
  })
})
