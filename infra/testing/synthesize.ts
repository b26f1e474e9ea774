// Runs sst.config.ts under Pulumi's mocks, and writes what it would create: synthesize.ts STAGE WORK_DIRECTORY
// A loopback server answers the calls that SST's components make to its command line.
import { once } from 'node:events'
import { readFile, rm, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { output, runtime } from '@pulumi/pulumi'
import { build, type Plugin } from 'esbuild'
import { PLATFORM } from './platform.ts'

// biome-ignore lint/suspicious/noExplicitAny: each type of resource has inputs of its own.
export type Resource = { type: string; name: string; inputs: Record<string, any> }
export type Synthesis = {
  app: Record<string, unknown>
  outputs: Record<string, unknown>
  resources: Resource[]
  retained: string[]
}

const [stage, workDirectory] = process.argv.slice(2) as [string, string]
const root = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '')
const [REGION, ACCOUNT] = ['us-east-1', '123456789012']

async function startRpcServer() {
  const server = createServer(async (request, response) => {
    const { method, params } = (await json(request)) as { method: string; params: Record<string, string>[] }
    const results: Record<string, object> = {
      'Provider.Aws.Bootstrap': { asset: 'sst-assets' },
      // Given a bundle, SST builds nothing and zips that directory.
      'Runtime.Build': { handler: params[0]!.handler, out: params[0]!.bundle, errors: [], sourcemaps: [] },
    }
    response.end(JSON.stringify(results[method] ? { result: results[method] } : { error: `No mock for ${method}` }))
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  process.env.SST_SERVER = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

function createMockState({ type, name, inputs }: Resource) {
  const service = type.split(/[:/]/)[1]
  return {
    ...inputs,
    // Physical names get a random suffix, so the tests use logical ones.
    name,
    bucket: inputs.bucket && name,
    arn: service === 's3' ? `arn:aws:s3:::${name}` : `arn:aws:${service}:${REGION}:${ACCOUNT}:${name}`,
    url: `https://sqs.invalid/${name}`,
    functionUrl: `https://${name.toLowerCase()}.invalid/`,
    domainName: 'cdn.invalid',
    repositoryUrl: 'ecr.invalid/encoders',
    digest: 'sha256:0',
    base64: 'AAAA',
    dkimSigningAttributes: { tokens: ['token'] },
  }
}

async function loadConfig() {
  const globals: Plugin = {
    name: 'globals',
    setup: (builder) =>
      builder.onLoad({ filter: /(sst\.config|infra\/[\w-]+)\.ts$/ }, async ({ path }) => ({
        loader: 'ts',
        contents: `import * as aws from '@pulumi/aws'; import * as sst from '${PLATFORM}/src/components';${await readFile(path, 'utf8')}`,
      })),
  }
  const outfile = join(PLATFORM, `config-${process.pid}.mjs`)
  await build({
    stdin: {
      contents: `export { run } from './src/auto/run.ts'; export { default as config } from '${root}/sst.config.ts'`,
      resolveDir: PLATFORM,
    },
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    keepNames: true,
    logLevel: 'error',
    inject: [join(PLATFORM, 'src/shim/run.js')],
    plugins: [globals],
    define: {
      $dev: 'false',
      $cli: JSON.stringify({
        command: 'deploy',
        paths: { root, work: workDirectory, platform: PLATFORM },
        state: { version: {} },
      }),
    },
  })
  return import(outfile).finally(() => rm(outfile))
}

const resources: Resource[] = []
await startRpcServer()
await runtime.setMocks(
  {
    newResource({ type, name, inputs }) {
      resources.push({ type, name, inputs })
      return { id: name, state: createMockState({ type, name, inputs }) }
    },
    call: ({ token, inputs }) =>
      token.includes('getPolicyDocument')
        ? { ...inputs, json: JSON.stringify(inputs.statements) }
        : { region: REGION, partition: 'aws', accountId: ACCOUNT, password: 'mock', ...inputs },
  },
  'pinpage',
  stage,
)
const $app = { stage, providers: { aws: {} } }
Object.assign(globalThis, { $app })
const { run, config } = await loadConfig()
const app = config.app({ stage })
Object.assign($app, app)
let outputs = {}
const retained: string[] = []
function createResources() {
  // Registered after SST's own transformations, so it sees their result.
  runtime.registerStackTransformation(({ name, opts }) => void (opts.retainOnDelete && retained.push(name)))
  return config.run()
}
await runtime.runInPulumiStack(async () => output(await run(createResources)).apply((values) => (outputs = values)))
await once(process, 'beforeExit')
await writeFile(
  join(workDirectory, 'synthesis.json'),
  JSON.stringify({ app, outputs, resources, retained } satisfies Synthesis),
)
