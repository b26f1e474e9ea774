import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createClient } from '../packages/api/client/index.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createTestEncoders } from '../packages/models/testing/test-encoders.ts'
import { createKey } from '../packages/service/api-keys.ts'
import { startProgram } from './testing/programs.ts'
import { createInvoice, useService } from './testing/service.ts'

const { serve } = useService()

// Needs `pip install schemathesis`. SCHEMATHESIS names the program where it isn't on the PATH.
test('schemathesis finds no response that the OpenAPI document rules out', async () => {
  // It tries every mode, so the vision models are the tiny seeded ones.
  const encoders = await createTestEncoders()
  onTestFinished(() => encoders.close())
  const settings = { requestsPerMinute: 1e6, deadlineSeconds: 120 }
  const { url, store } = await serve({ settings, adapters: { encoders } })
  const key = await createKey('acme', store)
  const { id } = await createClient({ url, key }).upload(await createInvoice())
  const directory = await createTemporaryDirectory()
  await writeFile(
    join(directory, 'schemathesis.toml'),
    `
    request-timeout = 130

    # A request can fit the schema and still hold no document, or a question with no word in it.
    [checks.positive_data_acceptance]
    expected-statuses = ["2xx", "400", "401", "404", "413", "415", "422"]
    [checks.negative_data_rejection]
    expected-statuses = ["400", "401", "404", "405", "413", "415", "422"]

    [[operations]]
    include-operation-id = ["askDocument", "getPageImage", "getPageText"]
    parameters = { "path.id" = "${id}" }
    # It takes the id above for the bad one that it meant to send.
    checks.negative_data_rejection.enabled = false

    [[operations]]
    include-path = "/v1/ask"
    # It expects a string for "questions" to be rejected, but a form encodes that like an array of one string.
    checks.negative_data_rejection.enabled = false
    `,
  )
  const options = [
    '--header',
    `Authorization: Bearer ${key}`,
    '--max-examples',
    '15',
    '--seed',
    '1',
    '--phases',
    'coverage,fuzzing',
    '--no-shrink',
    '--no-color',
  ]
  const program = process.env.SCHEMATHESIS ?? 'schemathesis'
  const run = startProgram(program, ['run', `${url}/openapi.json`, ...options], {}, directory)
  onTestFinished(() => run.stop())
  run.child.stdout!.pipe(process.stdout)
  const [exitCode] = await once(run.child, 'close')
  expect(exitCode).toBe(0)
})
