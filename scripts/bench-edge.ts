// Measures the real bundles, against MinIO, moto and `pinpage endpoint` on loopback.
// Usage: node scripts/bench-edge.ts [PDF]
import { readFile } from 'node:fs/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import { median, range, sum } from 'es-toolkit'
import { createClient } from '../packages/api/client/index.ts'
import { startDeployment } from '../test/testing/deployment.ts'
import type { RunningFunction } from '../test/testing/functions.ts'
import type { Usage } from '../test/testing/lambda-host.ts'
import { DUMMY_AWS } from '../test/testing/programs.ts'

const STARTS = 5
const WARM_UP_ROUNDS = 3
const ROUNDS = 5
const QUESTIONS = [
  'What is the agreement number?',
  'What is the effective date?',
  'Which law governs the agreement?',
  'What is the total of the fees?',
  'How much notice ends the agreement?',
  'Who is the auditor?',
]

Object.assign(process.env, DUMMY_AWS, { AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true' })

function printRow(label: string, usages: Usage[]): void {
  const cells = (['wallMs', 'mainThreadMs', 'cpuMs'] as const).map((name) =>
    median(usages.map((usage) => usage[name])).toFixed(1),
  )
  console.log(`| ${[label, usages.length, ...cells].join(' | ')} |`)
}

/** The resource usage of the invocations that `work` made. */
async function measureUsage(running: RunningFunction, work: () => Promise<unknown>): Promise<Usage[]> {
  const before = running.usage('REPORT').length
  await work()
  // A call's report follows its reply.
  await sleep(100)
  return running.usage('REPORT').slice(before)
}

const cloud = await startDeployment('endpoint', { PINPAGE_MODE: 'fast' })

/** Running totals of what AWS would charge for. */
async function getBillableUsage(): Promise<Record<string, number>> {
  await sleep(500)
  const metrics = await (await fetch(`${cloud.variables.AWS_ENDPOINT_URL_S3}/minio/metrics/v3/api/requests`)).text()
  const sumMatches = (text: string, pattern: RegExp): number =>
    sum([...text.matchAll(pattern)].map(([, n]) => Number(n)))
  const countS3Requests = (names: string): number =>
    sumMatches(metrics, new RegExp(`^minio_api_requests_total{name="(?:${names})".*} (.+)$`, 'gm'))
  const getWallMs = (running: RunningFunction): number => sum(running.usage('REPORT').map(({ wallMs }) => wallMs))
  return {
    'API ms': getWallMs(cloud.api),
    'worker ms': getWallMs(cloud.worker),
    'encoder ms': sumMatches(cloud.endpoint!.output(), /"ms":(\d+)/g),
    'S3 reads': countS3Requests('GetObject'),
    'S3 writes and listings': countS3Requests('PutObject|ListObjectsV2'),
  }
}

async function printBillableUsage(label: string, before: Record<string, number>, count: number): Promise<void> {
  const used = Object.entries(await getBillableUsage()).map(
    ([name, now]) => `${((now - before[name]!) / count).toFixed(1)} ${name}`,
  )
  console.log(`${label}: ${used.join(', ')}`)
}

try {
  const createFunctionClient = ({ url }: RunningFunction): ReturnType<typeof createClient> =>
    createClient({ url, key: cloud.key })
  const file = await readFile(process.argv[2] ?? new URL('../samples/agreement.pdf', import.meta.url))
  const beforeIndexing = await getBillableUsage()
  const { id, pageCount } = await createFunctionClient(cloud.api).upload(file)
  await printBillableUsage(`Indexing ${pageCount} pages`, beforeIndexing, 1)
  async function askRounds(rounds: number): Promise<void> {
    for (const _ of range(rounds))
      for (const question of QUESTIONS) await createFunctionClient(cloud.api).ask(id, question)
  }
  await askRounds(WARM_UP_ROUNDS)
  const beforeAsking = await getBillableUsage()
  const questions = await measureUsage(cloud.api, () => askRounds(ROUNDS))
  await printBillableUsage('A question', beforeAsking, questions.length)

  console.log(`Medians in ms, on ${pageCount} pages.`)
  console.log('| | runs | wall | CPU, main thread | CPU, all threads |\n|---|---|---|---|---|')
  printRow('API: a question', questions)

  const firstQuestions: Usage[] = []
  for (const name of ['api', 'inbox', 'slack', 'mail', 'worker'] as const) {
    const starts: Usage[] = []
    for (const _ of range(STARTS)) {
      const instance = await cloud.start(name)
      starts.push(...instance.usage('INIT'))
      if (name === 'api')
        firstQuestions.push(
          ...(await measureUsage(instance, () => createFunctionClient(instance).ask(id, QUESTIONS[0]!))),
        )
      await instance.stop()
    }
    printRow(`${name}: start`, starts)
  }
  printRow('API: the first question after a start', firstQuestions)
} finally {
  await cloud.stop()
}
