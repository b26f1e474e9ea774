import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createDirectoryStore } from '../packages/local/directory-store.ts'
import { createKey } from '../packages/service/api-keys.ts'
import { runServe } from './testing/command.ts'
import { getModelEnvironment } from './testing/functions.ts'
import { COMMAND, startProgram, waitForAddress } from './testing/programs.ts'

async function runSmoke(url: string, variables: Record<string, string>) {
  const { child, output } = startProgram(process.execPath, ['scripts/smoke/main.ts', url], variables)
  const [status] = await once(child, 'close')
  const lines = output().matchAll(/^(PASS|FAIL|SKIP) +(\w+)/gm)
  return { status, output: output(), verdicts: Object.fromEntries(lines.map(([, verdict, name]) => [name, verdict])) }
}

async function startServe() {
  const directory = await createTemporaryDirectory()
  const store = createDirectoryStore(directory)
  const variables = { PINPAGE_STORE: directory, PINPAGE_KEY: await createKey('acme', store) }
  return { store, variables, url: (await runServe(variables)).url }
}

test('passes against `serve` and `endpoint`, and leaves no document, inbox file or result', async () => {
  const { store, variables, url } = await startServe()
  const endpoint = startProgram(process.execPath, [COMMAND, 'endpoint', '--port', '0'], await getModelEnvironment())
  onTestFinished(() => endpoint.stop())
  const { status, output, verdicts } = await runSmoke(url, {
    ...variables,
    PINPAGE_ENDPOINT: 'local',
    AWS_ENDPOINT_URL: await waitForAddress(endpoint),
  })
  expect({ status, verdicts }, output).toEqual({
    status: 0,
    verdicts: { encoders: 'PASS', upload: 'PASS', question: 'PASS', textract: 'PASS', deletion: 'PASS', inbox: 'PASS' },
  })
  for (const prefix of ['acme/', 'inbox/', 'results/']) expect(await listStoreKeys(store, prefix)).toEqual([])
})

test('fails with the reason for a wrong key, and skips the checks that it cannot run', async () => {
  const { variables, url } = await startServe()
  const { status, output, verdicts } = await runSmoke(url, { ...variables, PINPAGE_KEY: 'wrong' })
  expect({ status, verdicts }, output).toEqual({
    status: 1,
    verdicts: { encoders: 'SKIP', upload: 'FAIL', question: 'SKIP', textract: 'SKIP', deletion: 'SKIP', inbox: 'FAIL' },
  })
  expect(output).toMatch(/^FAIL +upload .*key/m)
})
