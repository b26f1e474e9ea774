import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempDisposable } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { mapValues, round } from 'es-toolkit'

export const PINPAGE = [process.execPath, fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url))]

export type CommandResult = { stdout: string; wallMs: number; peakMb: number }

const SAMPLE_INTERVAL_MS = 500

/** Runs a command until it exits. Its memory is that of the process and its children together, sampled. */
export async function runCommand(
  [program, ...args]: readonly string[],
  env: Record<string, string> = {},
): Promise<CommandResult> {
  const startTime = performance.now()
  const child = spawn(program!, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'inherit'] })
  let peakMb = 0
  const sampler = setInterval(async () => {
    peakMb = Math.max(peakMb, await getMemoryMb(child.pid!))
  }, SAMPLE_INTERVAL_MS)
  const [stdout, [status]] = await Promise.all([text(child.stdout), once(child, 'exit')]).finally(() =>
    clearInterval(sampler),
  )
  // `ask` exits with 1 when it finds no answer.
  if (status !== 0 && !(status === 1 && args.includes('ask')))
    throw new Error(`${args.join(' ')} exited with ${status}.`)
  return { stdout, wallMs: performance.now() - startTime, peakMb }
}

async function getMemoryMb(pid: number): Promise<number> {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,rss='])
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number))
  return rows.reduce(
    (sum, [processId, parent, kilobytes]) => sum + (processId === pid || parent === pid ? kilobytes! / 1024 : 0),
    0,
  )
}

export async function measureMs(work: () => Promise<unknown>): Promise<number> {
  const startTime = performance.now()
  await work()
  return performance.now() - startTime
}

export function printRatios(
  title: string,
  peerResult: Record<string, number>,
  pinpageResult: Record<string, number>,
): void {
  console.log(title)
  console.table(
    mapValues(pinpageResult, (value, name) => ({
      peer: Math.round(peerResult[name]!),
      pinpage: Math.round(value),
      ratio: round(peerResult[name]! / value, 2),
    })),
  )
}

export function createTemporaryDirectory(): ReturnType<typeof mkdtempDisposable> {
  return mkdtempDisposable(join(tmpdir(), 'pinpage-bench-'))
}
