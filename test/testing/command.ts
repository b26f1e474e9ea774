import { execFile } from 'node:child_process'
import { onTestFinished } from 'vitest'
import { COMMAND, startProgram, waitForAddress } from './programs.ts'

/** Runs the built command to completion, with `variables` added to the test's environment. */
export function runPinpage(args: string[], variables: Record<string, string> = {}, cwd?: string) {
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd, env: { ...process.env, ...variables } }
    const child = execFile(process.execPath, [COMMAND, ...args], options, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    )
  })
}

/** `pinpage serve` in mode `fast`. It is killed when the current test ends. */
export async function runServe(variables: Record<string, string>) {
  const { HOME, XDG_CACHE_HOME, PINPAGE_MODELS } = process.env
  const env = { HOME, XDG_CACHE_HOME, PINPAGE_MODELS, PINPAGE_MODE: 'fast', ...variables }
  const program = startProgram(process.execPath, [COMMAND, 'serve', '--port', '0'], env)
  onTestFinished(() => program.stop())
  return { ...program, url: await waitForAddress(program) }
}
