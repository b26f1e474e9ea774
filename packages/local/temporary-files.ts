// A directory store writes an object to a temporary file, and then moves it. A killed process leaves that file behind.

import { randomUUID } from 'node:crypto'
import { readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { attempt } from 'es-toolkit'

// For a file whose process id has been reused, or whose name has none.
const ABANDONED_AFTER_MS = 3_600_000
const TEMPORARY_NAME = /^(?:(?<pid>\d+)\.)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/

export function createTemporaryName(): string {
  return `${process.pid}.${randomUUID()}`
}

/**
 * Removes the temporary files of processes that have exited. A writer on another host or in another container looks
 * like one of those, so a writer must retry if its file disappears. Never throws, since the store may be read-only.
 */
export async function removeAbandonedFiles(directory: string): Promise<void> {
  for (const name of await readdir(directory).catch(() => [])) {
    const path = join(directory, name)
    const { mtimeMs } = await stat(path).catch(() => ({ mtimeMs: Date.now() }))
    if (hasWriterExited(name, mtimeMs) || Date.now() - mtimeMs > ABANDONED_AFTER_MS) {
      await rm(path, { recursive: true, force: true }).catch(() => undefined)
    }
  }
}

function hasWriterExited(name: string, modifiedMs: number): boolean {
  const match = TEMPORARY_NAME.exec(name)
  if (!match) return false
  const pid = Number(match.groups!.pid)
  // An earlier release wrote no process id, and a restarted container has the same id as before.
  if (!pid || pid === process.pid) return modifiedMs < Date.now() - process.uptime() * 1000
  const [error] = attempt<true, NodeJS.ErrnoException>(() => process.kill(pid, 0))
  return error?.code === 'ESRCH'
}
