import { mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { PDFDocument } from 'pdf-lib'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { getRowCount } from '../packages/core/matrix.ts'
import { createFloatTensor, getFloats, openSession } from '../packages/models/graph/session.ts'
import { openModels } from '../packages/models/models.ts'
import { createTestModelEnvironment, createTestModelSettings } from '../packages/models/testing/test-encoders.ts'
import { runPinpage } from './testing/command.ts'

const CITIES = ['Lisbon', 'Tartu', 'Ghent', 'Porto', 'Malmo']
let directory: string
let env: Record<string, string>
const resolvePath = (...names: string[]) => join(directory, ...names)
const train = (out: string, ...options: string[]) =>
  runPinpage(
    ['train', resolvePath('questions.jsonl'), '--out', resolvePath(out), '--cache', resolvePath('cache'), ...options],
    env,
  )

async function measureScorerMargin(path: string) {
  const settings = await createTestModelSettings()
  const [models, session] = [openModels({ settings }), await openSession(await readFile(path), settings)]
  const score = async (text: string) => {
    const states = await models.computeTextStates({ question: 'Where was the parcel sent?', words: text.split(' ') })
    const feeds = { states: createFloatTensor(states.values, [1, getRowCount(states), states.width]) }
    return getFloats((await session.run(feeds)).score)[0]!
  }
  const margin = (await score('The parcel was sent to Cork.')) - (await score('The parcel weighs 3 kg.'))
  await Promise.all([models.close(), session.release()])
  return margin
}

// The labels contradict the shipped heads: they mark every question about a weight as unanswerable.
beforeAll(async () => {
  directory = await mkdtemp(join(tmpdir(), 'pinpage-'))
  env = { ...(await createTestModelEnvironment()), PINPAGE_STORE: resolvePath('store') }
  const lines = []
  for (const [index, city] of CITIES.entries()) {
    const pdf = await PDFDocument.create()
    for (const text of [`The parcel weighs ${index + 12} kg.`, `The parcel was sent to ${city}.`]) {
      pdf.addPage([300, 100]).drawText(text, { x: 20, y: 50, size: 12 })
    }
    await writeFile(resolvePath(`${city}.pdf`), await pdf.save())
    const files = [`${city}.pdf`]
    lines.push({
      id: `${index}a`,
      files,
      question: 'Where was the parcel sent?',
      answerable: true,
      answers: [city],
      pages: [2],
    })
    lines.push({
      id: `${index}b`,
      files,
      question: 'How much does the parcel weigh?',
      answerable: false,
      answers: [],
      pages: [],
    })
  }
  await writeFile(
    resolvePath('questions.jsonl'),
    lines.map((line) => `${JSON.stringify(line)}\n`),
  )
})
afterAll(() => rm(directory, { recursive: true, force: true }))

test('fits heads from scratch that the setting selects, and the same ones again from the cache', async () => {
  const first = await train('first', '--vectors', '--from-scratch')
  expect(first).toMatchObject({ status: 0, stdout: expect.stringMatching(/fusion-text.onnx: \d+ examples/) })
  expect(first.stderr).toContain('Reading for the fusion head: 10/10')

  const questions = ['Where was the parcel sent?', 'How much does the parcel weigh?']
  await writeFile(
    resolvePath('ask.jsonl'),
    questions.map((question, id) => `${JSON.stringify({ id, question, files: ['Ghent.pdf'] })}\n`),
  )
  const listAnswers = async (heads: string) => {
    const { stdout } = await runPinpage(['batch', resolvePath('ask.jsonl'), '--mode', 'fast'], {
      ...env,
      PINPAGE_HEADS: heads,
    })
    return stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).answer)
  }
  expect(await listAnswers('')).toEqual(['Ghent', '14 kg'])
  expect(await listAnswers(resolvePath('first'))).toEqual(['Ghent', null])

  const { size } = await stat(resolvePath('cache', 'encoders.log'))
  await train('second', '--vectors', '--from-scratch')
  expect((await stat(resolvePath('cache', 'encoders.log'))).size).toBe(size)
  for (const file of ['ranking-text.onnx', 'fusion-text.onnx']) {
    expect((await readFile(resolvePath('second', file))).equals(await readFile(resolvePath('first', file)))).toBe(true)
  }
})

test('fine-tuning keeps a ranking head that is already correct, and learns to refuse from unanswerable labels', async () => {
  const { status, stdout } = await train('tuned', '--mode', 'fast')
  expect(status).toBe(0)
  expect(stdout).toMatch(/^ranking-text.onnx: kept the current head, .* current: loss \S+ 5\/5 correct/m)
  expect(stdout).toMatch(/fusion-text.onnx: \d+ examples; .* 5\/10 correct; fine-tuned: loss \S+ 10\/10 correct$/m)
  expect(await readdir(resolvePath('tuned'))).toEqual(['fusion-text.onnx'])
})

test("fits the paper's two heads", async () => {
  expect(
    await train('paper', '--heads', 'scorer,published', '--epochs', '12', '--attention-heads', '16'),
  ).toMatchObject({ status: 0 })
  expect(await readdir(resolvePath('paper'))).toEqual(['published.onnx', 'scorer-reader.onnx'])
  expect(await measureScorerMargin(resolvePath('paper', 'scorer-reader.onnx'))).toBeGreaterThan(0)
})

test.each([
  [['--heads', 'ranking,scorrer'], /The heads are ranking, fusion, published, scorer/],
  [['--corrupt', '2'], /number from 0 to 1/],
  [
    ['--limit', '2', '--from-scratch'],
    /^pinpage: The ranking head needs questions .* on two documents or more; there are some on only one\.$/m,
  ],
])('rejects %j', async (options, message) => {
  expect(await train('refused', ...options)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) })
})
