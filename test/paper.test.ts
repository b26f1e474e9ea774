import { createHash } from 'node:crypto'
import { mkdir, readdir, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { PDFDocument } from 'pdf-lib'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { ask } from '../packages/core/ask/ask.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createLocalEngine } from '../packages/local/engine.ts'
import { loadSettings, type Settings } from '../packages/local/settings.ts'
import { openScorer } from '../packages/models/scorer/scorer.ts'
import { ensureSeededWeights } from '../packages/models/testing/seeded-weights.ts'
import { createWaveMatrix, getTorchOutputs, readCheckpointBytes } from '../packages/training/testing/checkpoints.ts'
import { startTestServer } from './testing/loopback.ts'

const NAME = 'scorer-768-1-8-first'
const checkpoint = readCheckpointBytes(NAME)
const blob = createHash('sha1').update(`blob ${checkpoint.length}\0`).update(checkpoint).digest('hex')
const startMirror = () => startTestServer(({ response }) => response.end(checkpoint))
const question = 'What is the total due?'

async function createThreePagePdf() {
  const pdf = await PDFDocument.create()
  for (const text of ['Dear customer', 'Total due $3,210.00', 'Terms and conditions']) {
    pdf.addPage([300, 200]).drawText(text, { x: 20, y: 120, size: 18 })
  }
  return pdf.save()
}

/** Seeded vision models, a checkpoint from a mirror, and the real MiniLM from where it is usually built. */
async function createPaperEngine(overrides: Partial<Settings>) {
  const [models, store] = [await createTemporaryDirectory(), await createTemporaryDirectory()]
  const builtDirectory = join(loadSettings().models, 'built')
  await mkdir(builtDirectory, { recursive: true })
  await symlink(builtDirectory, join(models, 'built'))
  const { engine, close } = await createLocalEngine({
    models,
    store,
    weights: await ensureSeededWeights('tiny'),
    ...overrides,
  })
  onTestFinished(close)
  const document = await indexBytes(await createThreePagePdf(), engine)
  return { engine, ask: (pages?: string) => ask({ documents: [document], question, engine, mode: 'paper', pages }) }
}

test('mode paper scores every page, reads the best, and lets the published head refuse', async () => {
  const server = await startMirror()
  const { engine, ask } = await createPaperEngine({ scorerUrl: `${server.url}/scorer#${blob}`, threshold: 0 })
  const scorePage = vi.spyOn(engine.encoders, 'scorePage')
  const readPage = vi.spyOn(engine.encoders, 'readPage')
  const unanswerable = vi.spyOn(engine.heads, 'unanswerable')

  const answer = await ask()
  const scores: number[] = scorePage.mock.settledResults.map(({ value }) => value)
  expect(new Set(scores).size).toBe(3)
  expect(answer.pages).toEqual([1, 2, 3].sort((a, b) => scores[b - 1]! - scores[a - 1]!))
  const best = scorePage.mock.calls[answer.pages[0]! - 1]![0].image
  expect(readPage.mock.calls.map(([input]) => input)).toEqual([
    { reader: 'pix2struct', question, features: expect.toSatisfy((bytes) => Buffer.compare(bytes, best) === 0) },
  ])
  expect(unanswerable.mock.settledResults).toEqual([
    { type: 'fulfilled', value: expect.toSatisfy((p) => p > 0 && p < 1) },
  ])
  expect(server.requests.map(({ url }) => url)).toEqual(['/scorer'])

  // Seeded weights generate arbitrary text, so the answer and the refusal are checked on mocked model outputs.
  readPage.mockResolvedValue({ text: ' $3,210.00', meanLogProbability: Math.log(0.5), leastLogProbability: -1 })
  unanswerable.mockResolvedValueOnce(0.2).mockResolvedValueOnce(0.5)
  expect(await ask('2')).toMatchObject({
    answer: '$3,210.00',
    confidence: 0.4,
    pages: [2],
    citations: [{ page: 2, text: 'Total due $3,210.00', boxes: [expect.any(Object)] }],
  })
  expect(await ask('2')).toMatchObject({ answered: false, reason: 'not_found', confidence: 0.5, pages: [2] })
  expect(server.requests).toHaveLength(1)
})

describe("the paper's checkpoint", () => {
  const open = (scorerUrl: string, models: string) => openScorer({ settings: loadSettings({ scorerUrl, models }) })

  test('is fetched once by concurrent calls, and again if it is corrupt', async () => {
    const [server, models] = [await startMirror(), await createTemporaryDirectory()]
    const url = `${server.url}#${blob}`
    const [scorer] = await Promise.all([open(url, models), open(url, models)])
    expect(await scorer.score(createWaveMatrix(7, 768, 0.9, 3))).toBeCloseTo(getTorchOutputs(NAME)[0]!, 5)
    expect(server.requests).toHaveLength(1)
    await writeFile(join(models, 'downloads', `paper-scorer-${blob.slice(0, 8)}`, 'checkpoint'), 'damaged')
    await open(url, models)
    expect(server.requests).toHaveLength(2)
  })

  test('from a mirror must be the published one, and other bytes are not stored', async () => {
    const [server, models] = [await startMirror(), await createTemporaryDirectory()]
    await expect(open(server.url, models)).rejects.toThrow(/do not match the pinned checksum/)
    expect(await readdir(join(models, 'downloads'), { recursive: true })).toHaveLength(1)
  })

  test('that returns 403 gives an error that says how to supply it', async () => {
    const server = await startTestServer(({ response }) => response.writeHead(403).end())
    await expect(open(server.url, await createTemporaryDirectory())).rejects.toThrow(
      /^Could not download the paper's scorer checkpoint from 127.0.0.1:\d+: it answered 403\. .*pinpage import.*PINPAGE_HEADS/,
    )
  })
})
