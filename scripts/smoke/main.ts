// Checks a running deployment or `serve` from the outside: npm run smoke -- URL
import { Command } from 'commander'
import { getErrorMessage } from '../../packages/core/errors.ts'
import { createApiChecks } from './api-checks.ts'
import { type Check, SkippedCheck } from './check.ts'
import { checkEncoders } from './encoders-check.ts'
import { checkInbox } from './inbox-check.ts'

const program = new Command('npm run smoke --')
  .description(
    'Check a deployment. Reads PINPAGE_KEY, PINPAGE_STORE, and PINPAGE_ENDPOINT or PINPAGE_ENCODERS_FUNCTION.',
  )
  .argument('<url>', "the deployment's url")
  .option('--timeout <seconds>', 'the timeout of each check', Number, 600)
  .parse()
const [url] = program.processedArgs as [string]
const { timeout } = program.opts<{ timeout: number }>()
if (!/^https?:$/.test(URL.parse(url)?.protocol ?? '')) program.error(`url must be an HTTP URL, received "${url}".`)
if (!(timeout > 0)) program.error('--timeout must be a positive number of seconds.')

const key = process.env.PINPAGE_KEY || undefined
const checks: Record<string, Check> = {
  // First, since it also loads the models that the other checks would wait for.
  encoders: (signal) => checkEncoders(process.env, signal),
  ...(await createApiChecks(url.replace(/\/+$/, ''), key)),
  inbox: (signal) => checkInbox({ url, key, location: process.env.PINPAGE_STORE }, signal),
}

const counts = { PASS: 0, FAIL: 0, SKIP: 0 }
for (const [name, check] of Object.entries(checks)) {
  const signal = AbortSignal.timeout(timeout * 1000)
  const [verdict, detail] = await check(signal).then(
    (summary) => ['PASS', summary] as const,
    (error: unknown) => {
      if (error instanceof SkippedCheck) return ['SKIP', error.message] as const
      return ['FAIL', signal.aborted ? `Timed out after ${timeout} s.` : getErrorMessage(error)] as const
    },
  )
  counts[verdict] += 1
  console.log(`${verdict}  ${name.padEnd(9)} ${detail}`)
}
console.log(`${counts.PASS} passed, ${counts.FAIL} failed, ${counts.SKIP} skipped`)
process.exitCode = counts.FAIL > 0 ? 1 : 0
