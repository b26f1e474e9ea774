import { execFile } from 'node:child_process'
import { cp, mkdir, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { omitBy } from 'es-toolkit'
import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { runServe } from './testing/command.ts'
import { getManualPage, listCodeBlocks, MANUAL_PAGES } from './testing/manual.ts'
import { COMMAND, ROOT } from './testing/programs.ts'

const DOCUMENTED_URL = 'http://127.0.0.1:8080'
const EXAMPLE_TIMEOUT_MS = 600_000

/** Runs `script` in a directory with the samples, the installed package, a new store and, if it needs one, a server. */
async function runExample(script: string, language: 'bash' | 'ts') {
  const directory = await createTemporaryDirectory()
  for (const name of ['samples', 'examples']) await cp(join(ROOT, name), join(directory, name), { recursive: true })
  await mkdir(join(directory, 'node_modules'))
  await symlink(ROOT, join(directory, 'node_modules/pinpage'))
  await symlink(join(ROOT, 'node_modules/@aws-sdk'), join(directory, 'node_modules/@aws-sdk'))

  const settings = { PINPAGE_STORE: join(directory, 'store'), PINPAGE_MODE: 'fast', PINPAGE_THREADS: '1' }
  const needsServer = script.includes(DOCUMENTED_URL) || script.includes('store/inbox')
  const path = join(directory, language === 'ts' ? 'example.mts' : 'example.sh')
  await writeFile(path, needsServer ? script.replaceAll(DOCUMENTED_URL, (await runServe(settings)).url) : script)

  const inherited = omitBy(process.env, (_, name) => /^PINPAGE_(?!MODELS$)/.test(`${name}`))
  const env = { ...inherited, ...settings, NODE_BINARY: process.execPath, COMMAND }
  const options = { cwd: directory, env, timeout: EXAMPLE_TIMEOUT_MS }
  const { stdout } = await promisify(execFile)(language === 'ts' ? process.execPath : 'bash', [path], options)
  return stdout.replace(/[\ufeff\r]/g, '')
}

/** In documented output, `…` matches any text. */
function createOutputPattern(output: string) {
  return new RegExp(`^${output.trim().split('…').map(RegExp.escape).join('.*')}$`, 's')
}

const SESSIONS = MANUAL_PAGES.map((page) => ({ ...page, session: listCodeBlocks(page, 'console').join('') }))

test.each(SESSIONS.filter(({ session }) => session))(
  'the commands in $path print what it shows',
  async ({ session }) => {
    const steps = session
      .split(/^\$ /m)
      .slice(1)
      .map((step) => {
        const [command, ...outputLines] = step.split('\n')
        // `npm start` would rebuild dist/ while other tests run it.
        return { command: command!.replace(/^npm start -- /, 'pinpage '), output: outputLines.join('\n') }
      })
    const script = [
      'set -e -o pipefail',
      'pinpage() { "$NODE_BINARY" "$COMMAND" "$@"; }',
      ...steps.map(({ command }) => `${command}\nprintf '\\0'`),
    ]
    const outputs = (await runExample(script.join('\n'), 'bash')).split('\0')
    for (const [index, { command, output }] of steps.entries()) {
      expect.soft(outputs[index]?.trim(), command).toMatch(createOutputPattern(output))
    }
  },
)

// The webhook handler prints nothing, so its test appends a caller.
const WEBHOOK_HANDLER = listCodeBlocks(getManualPage('docs/client.md'), 'ts').find((code) =>
  code.includes('handleWebhook'),
)

const PROGRAMS = MANUAL_PAGES.flatMap((page) => listCodeBlocks(page, 'ts').map((code) => ({ path: page.path, code })))

test.each(PROGRAMS.filter(({ code }) => code !== WEBHOOK_HANDLER))(
  'the program in $path prints what its comments show',
  async ({ code }) => {
    const expectedLines = Array.from(code.matchAll(/^console\.log\(.*\) \/\/ (.*)$/gm), ([, line]) => line)
    expect((await runExample(code, 'ts')).trim().split('\n')).toEqual(expectedLines)
  },
)

test('the webhook handler in docs/client.md accepts only a signed event', async () => {
  const secret = `whsec_${btoa('a'.repeat(32))}`
  const body = JSON.stringify({ type: 'document.ready', data: { id: 'abc' } })
  const timestamp = new Date()
  const headers = {
    'webhook-id': 'event',
    'webhook-timestamp': String(Math.floor(timestamp.getTime() / 1000)),
    'webhook-signature': new Webhook(secret).sign('event', timestamp, body),
  }
  const calls = [body, body.replace('abc', 'xyz')].map((body) => {
    const request = `new Request('http://localhost/', ${JSON.stringify({ method: 'POST', headers, body })})`
    return `console.log((await handleWebhook(${request}, '${secret}')).status)`
  })
  expect(await runExample([WEBHOOK_HANDLER, ...calls].join('\n'), 'ts')).toBe('200\n401\n')
})
