import { fstatSync, writeFileSync } from 'node:fs'
import { getErrorMessage } from '../core/errors.ts'
import type { Progress } from '../core/progress.ts'
import { stripControlCharacters } from '../core/text/control-characters.ts'

export const EXIT_NO_ANSWER = 1
export const EXIT_ERROR = 2

const STDOUT = 1
const BAR_WIDTH = 24
const CLEAR_LINE = '\r\u001b[2K'
let shown: string | undefined

export function formatPageCount(count: number): string {
  return `${count} ${count === 1 ? 'page' : 'pages'}`
}

export function print(...lines: string[]): void {
  writeOutput(`${lines.map(stripControlCharacters).join('\n')}\n`)
}

/** Writes all of `data` to stdout. A failure is an `error` event of `process.stdout`, fatal unless it has a listener. */
export function writeOutput(data: string | Uint8Array): void {
  clearProgress()
  if (!fstatSync(STDOUT).isFile()) {
    process.stdout.write(data)
    return
  }
  try {
    // `process.stdout` ignores a short write to a file, as at a size limit or on a full disk.
    writeFileSync(STDOUT, data)
  } catch (cause) {
    const error = new Error(`Can't write to stdout: ${getErrorMessage(cause)}`, { cause })
    process.nextTick(() => process.stdout.emit('error', error))
  }
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value))
}

export function reportWarning(message: string): void {
  clearProgress()
  process.stderr.write(`pinpage: ${stripControlCharacters(message)}\n`)
}

export function reportError(error: unknown): void {
  reportWarning(getErrorMessage(error))
  process.exitCode = EXIT_ERROR
}

/** A file that a collection skips doesn't change the exit code. */
export function reportSkippedFiles(skipped: readonly { file: string; error: { message: string } }[]): void {
  for (const { file, error } of skipped) reportWarning(`Skipped ${file}: ${error.message}`)
}

/** Draws a progress bar if stderr is a terminal. Otherwise it prints the start of a download, and each tenth of the files. */
export function showProgress({ task, done, total, unit }: Progress): void {
  if (!process.stderr.isTTY) {
    if (unit === 'bytes' && task !== shown) process.stderr.write(`${task}\n`)
    if (unit === 'files' && done % Math.ceil(total / 10) === 0) process.stderr.write(`${task} ${done}/${total} files\n`)
    shown = task
    return
  }
  if (done >= total) {
    clearProgress()
    return
  }
  const filled = Math.floor((BAR_WIDTH * done) / total)
  const count =
    unit === 'bytes' ? `${Math.round(done / 1e6)}/${Math.round(total / 1e6)} MB` : `${done}/${total} ${unit}`
  const line = `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${count}  ${task}`
  if (line !== shown) process.stderr.write(`${CLEAR_LINE}${line.slice(0, (process.stderr.columns || 80) - 1)}`)
  shown = line
}

function clearProgress(): void {
  if (!process.stderr.isTTY || shown === undefined) return
  process.stderr.write(CLEAR_LINE)
  shown = undefined
}
