import { mkdir, readdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { createScan } from '../packages/documents/testing/create-scan.ts'
import { createTestModelEnvironment } from '../packages/models/testing/test-encoders.ts'
import { runPinpage } from './testing/command.ts'

test("fits every head that uses page images, from MP-DocVQA's layout, and their modes then run on them", async () => {
  const directory = await createTemporaryDirectory()
  const [val, absent, out] = ['val.json', 'absent.jsonl', 'heads'].map((name) => join(directory, name)) as [
    string,
    string,
    string,
  ]
  await mkdir(join(directory, 'images'))
  const data = []
  for (const city of ['Lisbon', 'Tartu', 'Ghent']) {
    const pdf = await createTestPdf([
      layOutLines([`Dear friends of ${city}, thank you.`]),
      layOutLines([`The parcel was sent to ${city}.`]),
    ])
    for (const page of [1, 2])
      await sharp(await createScan(pdf, page, 1100)).toFile(join(directory, 'images', `${city}_p${page}.jpg`))
    data.push({
      questionId: city,
      question: 'Where was the parcel sent?',
      page_ids: [`${city}_p1`, `${city}_p2`],
      answers: [city],
      answer_page_idx: 1,
    })
  }
  await writeFile(val, JSON.stringify({ data }))
  const unanswerable = data.map(({ questionId: id, page_ids }) => ({
    id,
    question: 'Who is the captain?',
    files: page_ids.map((page) => `images/${page}.jpg`),
    answerable: false,
    answers: [],
    pages: [],
  }))
  await writeFile(
    absent,
    unanswerable.map((line) => `${JSON.stringify(line)}\n`),
  )

  const env = { ...(await createTestModelEnvironment()), PINPAGE_STORE: join(directory, 'store') }
  const options =
    '--from-scratch --heads ranking,fusion,published,scorer --mode thorough --vectors --looks 1 --sights 4 --encoder pix2struct --epochs 2'
  const trained = await runPinpage(['train', val, absent, '--out', out, ...options.split(' ')], env)
  expect(trained).toMatchObject({ status: 0, stdout: expect.stringContaining('published.onnx: 4 examples') })
  expect(await readdir(out)).toEqual([
    'cache',
    'fusion-sight.onnx',
    'published.onnx',
    'ranking-sight.onnx',
    'scorer-pix2struct.onnx',
  ])

  const evaluateMode = async (mode: string) =>
    JSON.parse((await runPinpage(['eval', val, '--mode', mode], { ...env, PINPAGE_HEADS: out })).stdout)
  expect(await evaluateMode('thorough')).toMatchObject({ questions: 3, page1: 100 })
  expect(await evaluateMode('paper')).toMatchObject({ questions: 3, page5: 100 })
})
