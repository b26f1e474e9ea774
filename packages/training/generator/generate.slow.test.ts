import { execFileSync } from 'node:child_process'
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { readSettings } from '../../core/settings.ts'
import { createOpener } from '../../documents/opener.ts'
import { documentSettings } from '../../documents/settings.ts'
import { readLabelledQuestions } from '../datasets/read-questions.ts'

const directory = mkdtempSync(join(tmpdir(), 'pinpage-generated-'))
const opener = createOpener(readSettings(documentSettings, {}))
let questions = []

function runGenerator(name) {
  const script = ['scripts/generate-documents.ts']
  const options = [join(directory, name), '--count', '7', '--seed', '2', '--scan-share', '0.3']
  return execFileSync(process.execPath, [...script, ...options], { encoding: 'utf8' }).trim()
}

async function readWordSet(path, page) {
  const file = await opener.open({ tenant: 'test', id: path, bytes: async () => readFileSync(path) })
  const { words } = await file.readPage(page)
  await file.close()
  return new Set(words.flatMap(({ text }) => tokenise(text)))
}

const tokenise = (text) => text.toLowerCase().match(/\w+/g) ?? []
const containsAnswer = (words, { answers }) =>
  answers.some((answer) => tokenise(answer).every((word) => words.has(word)))

beforeAll(async () => {
  questions = (await readLabelledQuestions(runGenerator('first'))).filter(({ answerable }) => answerable)
})

afterAll(async () => {
  await opener.close()
  rmSync(directory, { recursive: true })
})

it('writes PDFs in which each answer is read on its page', async () => {
  const isTypewritten = questions.filter(({ files }) => files[0].endsWith('.pdf'))
  expect(isTypewritten.length).toBeGreaterThan(15)
  for (const question of isTypewritten) {
    expect(containsAnswer(await readWordSet(question.files[0], question.pages[0]), question), question.id).toBe(true)
  }
})

it('writes scans in which OCR reads most answers', async () => {
  const scanned = questions.filter(({ files }) => /\.(png|jpg)$/.test(files[0]))
  const wordsByImage = new Map()
  let foundCount = 0
  for (const question of scanned) {
    const image = question.files[question.pages[0] - 1]
    if (!wordsByImage.has(image)) wordsByImage.set(image, await readWordSet(image, 1))
    foundCount += Number(containsAnswer(wordsByImage.get(image), question))
  }
  expect(foundCount).toBeGreaterThan(scanned.length / 2)
})

it('writes the same bytes for the same seed', () => {
  runGenerator('second')
  const names = readdirSync(join(directory, 'first/documents')).map((name) => `documents/${name}`)
  for (const name of ['generated.jsonl', ...names]) {
    expect(
      readFileSync(join(directory, 'second', name)).equals(readFileSync(join(directory, 'first', name))),
      name,
    ).toBe(true)
  }
})
