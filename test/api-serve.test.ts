import { expect, test, vi } from 'vitest'
import { createClient } from '../packages/api/client/index.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { runPinpage, runServe } from './testing/command.ts'
import { createFormRequest, createLongReport, QUESTION, withKey } from './testing/service.ts'

test('`serve` resumes after a kill, obeys `keys`, and stops cleanly', async () => {
  const env = { PINPAGE_STORE: await createTemporaryDirectory() }
  const runKeys = async (...args: string[]) => (await runPinpage(['keys', ...args], env)).stdout
  const printed = await runKeys('create', 'acme')
  expect(printed).toMatch(/^pp_[0-9a-f]{48}\n$/)
  const key = printed.trim()

  const first = await runServe(env)
  const { id } = await (
    await fetch(`${first.url}/v1/documents`, withKey(key, createFormRequest(await createLongReport())))
  ).json()
  await first.stop('SIGKILL')

  const second = await runServe(env)
  await vi.waitUntil(() => second.output().includes('"event":"indexed"'), { timeout: 120_000, interval: 200 })
  const client = createClient({ url: second.url, key })
  expect((await client.ask(id, QUESTION)).answer).toBe('INV-6600')

  expect(await runKeys('revoke', key)).toMatch(/^Revoked [0-9a-f]{12}, a key of acme/)
  await expect(client.getDocument(id)).rejects.toMatchObject({ code: 'unauthorized' })
  expect(await runKeys('list')).toMatch(/^[0-9a-f]{12} .* revoked {2}acme\n$/)

  await second.stop('SIGTERM')
  expect(second.child.exitCode).toBe(0)
})
