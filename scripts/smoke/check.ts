import { isEqual } from 'es-toolkit'

/** Returns a summary if it passes, and throws if it fails. */
export type Check = (signal: AbortSignal) => Promise<string>

/** The check didn't run. The message says what it needs. */
export class SkippedCheck extends Error {}

export function assertEqual(name: string, actual: unknown, expected: unknown): void {
  if (isEqual(actual, expected)) return
  throw new Error(`Expected ${name} to be ${JSON.stringify(expected)}, received ${JSON.stringify(actual)}.`)
}
