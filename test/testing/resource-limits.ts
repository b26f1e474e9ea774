import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { COMMAND } from './programs.ts'

export type ResourceLimits = { memoryMegabytes?: number; cpuSeconds?: number; fileKilobytes?: number }

// The main thread's V8 isolate reserves this much for code at start-up, and touches almost none of it.
const CODE_RANGE_MEGABYTES = 512
const TIMEOUT_MS = 120_000

/** Starts the built command under `ulimit`, with its store in `cwd`. */
export function runWithLimits(
  args: string[],
  cwd: string,
  { memoryMegabytes, cpuSeconds, fileKilobytes }: ResourceLimits = {},
) {
  // The limit is on writable memory. WebAssembly reserves far more address space than it uses.
  const limits = {
    d: memoryMegabytes && (memoryMegabytes + CODE_RANGE_MEGABYTES) * 1024,
    t: cpuSeconds,
    f: fileKilobytes,
  }
  const script = Object.entries(limits).map(([flag, limit]) => (limit ? `ulimit -${flag} ${limit} && ` : ''))
  const env = { ...process.env, PINPAGE_STORE: join(cwd, 'store'), PINPAGE_MODE: 'fast', PINPAGE_WORKERS: '1' }
  const bashArguments = ['-c', `${script.join('')}exec "$@"`, 'bash', process.execPath, COMMAND, ...args]
  let kill = () => false
  const ended = new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      'bash',
      bashArguments,
      { cwd, env, timeout: TIMEOUT_MS, killSignal: 'SIGKILL' },
      (_, stdout, stderr) => resolve({ status: child.exitCode, stdout, stderr }),
    )
    kill = () => child.kill('SIGKILL')
  })
  onTestFinished(() => void kill())
  return { ended, kill }
}
