import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { retry } from 'es-toolkit'
import { afterAll, expect, onTestFinished } from 'vitest'
import { startProgram } from '../../../test/testing/programs.ts'
import type { Job, JobHandlers } from '../../core/ports/queue.ts'
import { createLocalEngine } from '../../local/engine.ts'
import { createTestModelEnvironment, createTestModelSettings } from '../../models/testing/test-encoders.ts'

export const FIRST_ATTEMPT = { attempt: 1, isLastAttempt: false }
export const LAST_ATTEMPT = { attempt: 8, isLastAttempt: true }

/** The real engine for a whole test file, and the variables that configure the same one in another process. */
export async function createBotEngine() {
  const store = await mkdtemp(join(tmpdir(), 'pinpage-bots-'))
  const local = await createLocalEngine({ ...(await createTestModelSettings()), store, mode: 'fast' })
  afterAll(async () => {
    await local.close()
    await rm(store, { recursive: true, force: true })
  })
  return {
    ...local,
    environment: { ...(await createTestModelEnvironment()), PINPAGE_STORE: store, PINPAGE_MODE: 'fast' },
  }
}

/** Kills a worker process once `killPoint` resolves, and then redelivers its job in this process until it succeeds. */
export async function killAndRedeliver(job: Job, handlers: JobHandlers, killPoint: Promise<unknown>, env: object) {
  const args = [...process.execArgv, 'packages/bots/testing/worker.ts', JSON.stringify(job)]
  const worker = startProgram(process.execPath, args, { ...env })
  onTestFinished(() => worker.stop())
  await new Promise((resolve, reject) => {
    killPoint.then(resolve)
    worker.child.on('exit', () => reject(new Error(`The worker stopped by itself:\n${worker.output()}`)))
  })
  const deliver = () => handlers[job.kind]!(job, FIRST_ATTEMPT)
  await expect(deliver()).rejects.toMatchObject({ code: 'busy' })
  await worker.stop()
  await retry(deliver, { retries: 20, delay: 500 })
}
