import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { range } from 'es-toolkit'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { createTestModelEnvironment } from '../packages/models/testing/test-encoders.ts'
import { runPinpage } from './testing/command.ts'

type Label = { files: string[]; question: string; answers: string[] }

let directory: string
let env: Record<string, string>
const resolvePath = (...names: string[]) => join(directory, ...names)
const getFields = (index: number) => ({
  'Invoice number': `INV-${4100 + 37 * index}`,
  Customer: ['Alder Ltd', 'Birch Ltd', 'Cedar Ltd'][index % 3]!,
  'Due date': `${index + 11} March 2024`,
  'Net total': `$${210 + 13 * index}.00`,
  Tax: `$${21 + index}.00`,
  Total: `$${231 + 14 * index}.00`,
})
const createLabel = (index: number, question: string, field: keyof ReturnType<typeof getFields>): Label => ({
  files: [`${index}.pdf`],
  question,
  answers: [getFields(index)[field]],
})

async function writeLines(name: string, lines: object[]) {
  await writeFile(
    resolvePath(name),
    lines.map((line) => `${JSON.stringify(line)}\n`),
  )
  return resolvePath(name)
}

async function train(out: string, labels: Label[], heads = '') {
  const options = ['--mode', 'fast', '--out', resolvePath(out), '--cache', resolvePath('cache')]
  const result = await runPinpage(['train', await writeLines(`${out}.jsonl`, labels), ...options], {
    ...env,
    PINPAGE_HEADS: heads,
  })
  expect(result).toMatchObject({ status: 0 })
  return result.stdout
}

async function listAnswers(questions: string[], heads: string) {
  const path = await writeLines(
    'ask.jsonl',
    questions.map((question) => ({ question, files: ['6.pdf'] })),
  )
  const { stdout } = await runPinpage(['batch', path, '--mode', 'fast'], { ...env, PINPAGE_HEADS: heads })
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).answer)
}

beforeAll(async () => {
  directory = await mkdtemp(join(tmpdir(), 'pinpage-'))
  env = { ...(await createTestModelEnvironment()), PINPAGE_STORE: resolvePath('store') }
  for (const index of range(7)) {
    const lines = Object.entries(getFields(index)).map(([label, value]) => `${label}: ${value}`)
    await writeFile(resolvePath(`${index}.pdf`), await createTestPdf([layOutLines(lines)]))
  }
})
afterAll(() => rm(directory, { recursive: true, force: true }))

test('six consistent labels give a head that follows them on a new document, and the next run starts from it', async () => {
  const labels = range(6).map((index) => createLabel(index, 'What is the total?', 'Net total'))
  const output = await train('gain', labels)
  expect(output).toMatch(
    /gain.fusion-text.onnx: \d+ examples; on held-out documents, current: .* 0\/6 correct; fine-tuned: .* 6\/6 correct/,
  )
  expect(output).toContain('set PINPAGE_HEADS')

  const questions = ['What is the total?', 'What is the invoice number?', 'Who is the captain of the ship?']
  const fields = getFields(6)
  expect(await listAnswers(questions, '')).toEqual([fields.Total, fields['Invoice number'], null])
  expect(await listAnswers(questions, resolvePath('gain'))).toEqual([
    fields['Net total'],
    fields['Invoice number'],
    null,
  ])

  const bytes = await readFile(resolvePath('gain', 'fusion-text.onnx'))
  expect(await train('gain', labels, resolvePath('gain'))).toMatch(
    /^fusion-text.onnx: kept the current head, .* current: loss \S+ 6\/6 correct/m,
  )
  expect((await readFile(resolvePath('gain', 'fusion-text.onnx'))).equals(bytes)).toBe(true)
})

test('six labels on one document that do not generalise keep the current heads', async () => {
  const output = await train('loss', [
    createLabel(0, 'What is the total?', 'Net total'),
    createLabel(0, 'What is the net total?', 'Total'),
    createLabel(0, 'What is the invoice number?', 'Invoice number'),
    createLabel(0, 'Who is the customer?', 'Customer'),
    createLabel(0, 'What is the due date?', 'Due date'),
    createLabel(0, 'How much is the tax?', 'Tax'),
  ])
  expect(output).toMatch(
    /^fusion-text.onnx: kept the current head, .* on held-out questions, current: loss \S+ \d\/6 correct; fine-tuned: loss \S+ \d\/6 correct$/m,
  )
  expect(output).toContain('No head was written.')
  expect(await readdir(resolvePath('loss'))).toEqual([])
})

test('one label is too few for a comparison', async () => {
  expect(await train('single', [createLabel(0, 'What is the total?', 'Net total')])).toMatch(
    /^fusion-text.onnx: kept the current head, as a comparison needs 2 distinct questions .*, found 1$/m,
  )
  expect(await readdir(resolvePath('single'))).toEqual([])
})
