import { truncateSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { startHub } from '../packages/models/testing/loopback-hub.ts'
import { createTestModelEnvironment } from '../packages/models/testing/test-encoders.ts'
import { runPinpage } from './testing/command.ts'

test('pull builds what it can and reports the rest, and list checks what is built', async () => {
  const directory = await createTemporaryDirectory()
  const hub = await startHub({})
  const env = { ...(await createTestModelEnvironment()), PINPAGE_MODELS: directory, HF_ENDPOINT: hub.url }
  const models = (...words: string[]) => runPinpage(['models', ...words], env)

  expect(await models('pull', 'minilm', 'smolvlm')).toMatchObject({
    status: 2,
    stdout: 'smolvlm is ready\n',
    stderr: expect.stringMatching(/^pinpage: Could not download config.json of sentence-transformers.*404.*\n$/),
  })
  const listed = (await models('list', '--json')).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const ready = listed.filter(({ state }) => state === 'ready')
  expect(ready.map(({ name }) => name)).toEqual(['smolvlm'])

  truncateSync(join(directory, 'built', ready[0].recipe, 'decoder.onnx.data'), 100)
  expect((await models()).stdout).toMatch(/^minilm +not pulled.*^smolvlm +damaged/ms)
})
