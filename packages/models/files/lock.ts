import { mkdir } from 'node:fs/promises'
import { dirname } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { lock } from 'proper-lockfile'

const STALE_MS = 15_000

/** Runs `task` under an inter-process lock on `path`. A killed process's lock is stale after `STALE_MS`. */
export async function withLock<Result>(path: string, task: () => Promise<Result>): Promise<Result> {
  await mkdir(dirname(path), { recursive: true })
  const release = await acquireLock(path)
  try {
    return await task()
  } finally {
    await release().catch(() => {})
  }
}

async function acquireLock(path: string): Promise<() => Promise<void>> {
  for (;;) {
    try {
      // A suspended process may lose its lock. That only duplicates work, as every result is verified before use.
      return await lock(path, { realpath: false, stale: STALE_MS, update: 2_000, onCompromised: () => {} })
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error
      await setTimeout(250)
    }
  }
}
