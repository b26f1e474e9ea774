import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createHeadLoader } from '../packages/heads/head-loader.ts'
import { createHeads } from '../packages/heads/heads.ts'
import { loadSettings } from '../packages/local/settings.ts'
import { ort } from '../packages/models/graph/session.ts'
import { openScorer } from '../packages/models/scorer/scorer.ts'
import { createWaveMatrix, getCheckpointPath, getTorchOutputs } from '../packages/training/testing/checkpoints.ts'
import { runPinpage } from './testing/command.ts'

test('imported checkpoints take the place of the shipped heads, and the rest still come from those', async () => {
  const out = join(await createTemporaryDirectory(), 'new directory')
  const fusion = await runPinpage(['import', getCheckpointPath('cross-attention'), '--out', out])
  expect(fusion).toMatchObject({ status: 0, stdout: expect.stringContaining('the cross-attention fusion head') })
  await runPinpage([
    'import',
    getCheckpointPath('scorer-32-1-2-mean'),
    '--out',
    out,
    '--attention-heads',
    '2',
    '--pooling',
    'mean',
  ])

  const settings = loadSettings({ heads: out })
  const load = createHeadLoader(settings)
  const vectors = { question: createWaveMatrix(1, 384, 0.3).values, page: createWaveMatrix(1, 1152, 0.7).values }
  const probability = await createHeads({ runtime: async () => ort, load }).unanswerable(vectors)
  expect(probability).toBeCloseTo(getTorchOutputs('cross-attention')[0]!, 5)
  const scorer = await openScorer({ settings })
  expect(await scorer.score(createWaveMatrix(7, 32, 0.9, 3))).toBeCloseTo(getTorchOutputs('scorer-32-1-2-mean')[0]!, 5)
  expect(await load('ranking-text.onnx')).toEqual(await createHeadLoader({})('ranking-text.onnx'))
})

test('a file that is no checkpoint gets one line that names it, and nothing is written', async () => {
  const out = await createTemporaryDirectory()
  const { status, stderr } = await runPinpage(['import', import.meta.filename, '--out', out])
  expect(status).toBe(2)
  expect(stderr).toMatch(/^pinpage: .*import.test.ts: The file can't be read as a PyTorch checkpoint: .*\n$/)
  expect(await readdir(out)).toEqual([])
})

test('a mistyped heads directory is an error, not a silent fallback to the shipped heads', async () => {
  const settings = loadSettings({ heads: join(await createTemporaryDirectory(), 'missing') })
  await expect(createHeadLoader(settings)('ranking-text.onnx')).rejects.toThrow(
    /heads directory can't be read.*missing/,
  )
  await expect(openScorer({ settings })).rejects.toThrow(/heads directory can't be read/)
})
