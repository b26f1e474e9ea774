import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { delimiter, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** The command as users get it. `npm test` builds it first. */
export const COMMAND = join(ROOT, 'dist/cli/main.js')

/** Where .ci/run installs what the tests run. */
const TOOLS = process.env.PINPAGE_TEST_TOOLS || join(ROOT, '.cache/tools')
const SEARCH_PATH = [
  join(TOOLS, 'conda/bin'),
  join(TOOLS, 'llama/bin'),
  join(TOOLS, 'venv/bin'),
  ...(process.env.PATH ?? '').split(delimiter),
]

const findOnPath = (name: string) => SEARCH_PATH.map((directory) => join(directory, name)).find(existsSync)
const keepIfExists = (path: string) => (existsSync(path) ? path : undefined)

export const PROGRAMS = {
  minio: findOnPath('minio'),
  moto: findOnPath('moto_server'),
  llama: findOnPath('llama-server'),
  python: keepIfExists(join(TOOLS, 'venv/bin/python')),
  infra: keepIfExists(join(ROOT, 'infra/node_modules/@pulumi/aws')),
}

/** For `describe.skipIf`. In CI nothing may be skipped, so there a missing program is an error. */
export function isProgramMissing(...names: (keyof typeof PROGRAMS)[]) {
  const missing = names.filter((name) => !PROGRAMS[name])
  if (missing.length > 0 && process.env.CI === 'true') throw new Error(`CI must install: ${missing.join(', ')}`)
  return missing.length > 0
}

/** All that a child process inherits of AWS: dummy credentials, and no file or metadata service to find others in. */
export const DUMMY_AWS = {
  AWS_ACCESS_KEY_ID: 'pinpage-test',
  AWS_SECRET_ACCESS_KEY: 'pinpage-test-secret',
  AWS_REGION: 'us-east-1',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: join(TOOLS, 'no-aws-config'),
  AWS_SHARED_CREDENTIALS_FILE: join(TOOLS, 'no-aws-credentials'),
}

export async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return port
}

export type Program = { child: ChildProcess; output(): string; stop(signal?: NodeJS.Signals): Promise<void> }

/** Starts a program with only the variables in `env`, and captures its output. */
export function startProgram(command: string, args: string[], env: Record<string, string | undefined>, cwd = ROOT) {
  const child = spawn(command, args, { cwd, env: { PATH: process.env.PATH, ...DUMMY_AWS, ...env } })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data))
  const exited = once(child, 'exit')
  const program: Program = {
    child,
    output: () => output,
    async stop(signal = 'SIGKILL') {
      child.kill(signal)
      await exited
    },
  }
  return program
}

export async function waitUntilHealthy(url: string, { child, output }: Program) {
  while (!(await fetch(url).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`${child.spawnfile} stopped:\n${output()}`)
    await sleep(200)
  }
}

/** The first loopback address that a program prints. */
export async function waitForAddress({ child, output }: Program) {
  for (;;) {
    const [address] = /(?<=istening on )http:\/\/127\.0\.0\.1:\d+(?=\s)/.exec(output()) ?? []
    if (address) return address
    if (child.exitCode !== null || child.signalCode) throw new Error(`${child.spawnfile} stopped:\n${output()}`)
    await sleep(20)
  }
}
