import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, describe, expect, it } from 'vitest'
import { parseQuestionLines } from './json-lines.ts'
import { readLabelledQuestions, readQuestions } from './read-questions.ts'

const directory = mkdtempSync(join(tmpdir(), 'pinpage-questions-'))
afterAll(() => rmSync(directory, { recursive: true }))

function writeQuestionFile(content, name = 'q.jsonl') {
  const path = join(directory, name)
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
  return path
}

const LINE = { files: ['a.pdf'], question: 'Who?' }
const PARSED = { files: [join(directory, 'a.pdf')], question: 'Who?' }
const toJsonLines = (...lines) => lines.map((line) => JSON.stringify(line)).join('\n')

describe('JSONL', () => {
  it('resolves paths, echoes ids, numbers the lines that have none and drops other keys', async () => {
    const absolute = join(tmpdir(), 'b.pdf')
    const text = `${toJsonLines({ ...LINE, id: '07', error: 'x' }, { ...LINE, id: 0, files: absolute })}\n\n${toJsonLines(LINE)}`
    expect(await readQuestions(writeQuestionFile(text))).toEqual([
      { ...PARSED, id: '07' },
      { ...PARSED, id: 0, files: [absolute] },
      { ...PARSED, id: 4 },
    ])
  })

  it('reads a byte-order mark, other line endings and blank lines the same', async () => {
    const [a, b] = [toJsonLines({ ...LINE, id: 'a' }), toJsonLines({ ...LINE, id: 'b' })]
    for (const text of [`\uFEFF${a}\r\n${b}\r\n`, `\n${a}\n \t\n${b}\n\n`, `${a}\r${b}`, `${a}\n\uFEFF${b}`]) {
      expect(await readQuestions(writeQuestionFile(text))).toEqual(['a', 'b'].map((id) => ({ ...PARSED, id })))
    }
  })

  it('reads an array of the same objects', async () => {
    expect(await readQuestions(writeQuestionFile(JSON.stringify([LINE, { files: 'a.pdf' }], null, 2)))).toMatchObject([
      { ...PARSED, id: 1 },
      { id: 2, error: { message: 'Record 2 of q.jsonl has no "question".' } },
    ])
  })

  it.each([
    ['{"id": "x", ', 2, 'Line 2 of q.jsonl is not valid JSON.'],
    ['null', 2, 'Line 2 of q.jsonl is not a JSON object.'],
    ['{"id": "x", "files": ["a.pdf"]}', 'x', 'Line 2 of q.jsonl has no "question".'],
    ['{"question": "Who?"}', 2, 'Line 2 of q.jsonl has no "files".'],
    [toJsonLines({ ...LINE, question: ' ' }), 2, 'Line 2 of q.jsonl has a bad "question". It must not be blank.'],
    [
      toJsonLines({ ...LINE, id: 2 ** 60 }),
      2,
      'Line 2 of q.jsonl has a bad "id". A number above 2^53 - 1 must be a string.',
    ],
  ])('continues after %s', async (line, id, message) => {
    expect(await readQuestions(writeQuestionFile([toJsonLines(LINE), line, toJsonLines(LINE)].join('\n')))).toEqual([
      { ...PARSED, id: 1 },
      { id, error: { code: 'invalid_request', message, retryable: false } },
      { ...PARSED, id: 3 },
    ])
  })

  it('gives one result for each line, whatever it holds', async () => {
    const validLine = fc.record({
      id: fc.oneof(fc.string({ unit: 'binary' }), fc.integer()),
      files: fc.constant(['a']),
    })
    const line = fc.oneof(
      fc.json(),
      fc.stringMatching(/^[!-~]+$/),
      validLine.map((keys) => toJsonLines({ ...LINE, ...keys })),
    )
    const property = fc.property(fc.array(line, { minLength: 2 }), (lines) => {
      const results = parseQuestionLines(lines.join('\n'), 'q.jsonl')
      expect(results).toHaveLength(lines.length)
      for (const [index, result] of results.entries()) {
        if ('error' in result) expect(result.error.message).toMatch(`Line ${index + 1} of`)
        else expect(result.id).toBe(JSON.parse(lines[index]).id)
      }
    })
    await fc.assert(property, { seed: 1 })
  })

  it('reads labels', async () => {
    const labels = { answerable: true, answers: ['a, b'], pages: [2], items: ['a', 'b'] }
    const text = toJsonLines(
      { ...LINE, ...labels, span: true },
      { ...LINE, answerable: false },
      { ...LINE, answers: [12] },
    )
    expect(await readLabelledQuestions(writeQuestionFile(text))).toEqual([
      { ...PARSED, id: 1, ...labels },
      { ...PARSED, id: 2, answerable: false, answers: [], pages: [] },
      { ...PARSED, id: 3, answerable: true, answers: ['12'], pages: [] },
    ])
  })

  it.each([
    [toJsonLines(LINE), 'Line 1 of q.jsonl has no labels'],
    [toJsonLines({ ...LINE, pages: [0] }), 'Pages are counted from 1'],
    [toJsonLines({ ...LINE, answerable: false, answers: ['a'] }), 'It must be empty when "answerable" is false'],
    [toJsonLines({ ...LINE, pages: [1], id: 2 }, { ...LINE, pages: [1] }), 'two questions with the id 2'],
    [' \n', 'holds no questions'],
    [Buffer.from(`\uFEFF${toJsonLines(LINE)}`, 'utf16le'), "isn't UTF-8"],
  ])('rejects labels that would skew a score (%#)', async (content, message) => {
    await expect(readLabelledQuestions(writeQuestionFile(content))).rejects.toThrow(message)
  })

  it('names a file that is missing', async () => {
    await expect(readQuestions(join(directory, 'none.jsonl'))).rejects.toMatchObject({ code: 'not_found' })
  })
})

describe("MP-DocVQA's layout", () => {
  const record = { questionId: 7, question: 'Who?', doc_id: 'ab', page_ids: ['ab_p4', 'ab_p5'], data_split: 'val' }
  const writeSplit = (name, ...data) =>
    writeQuestionFile(JSON.stringify({ dataset_name: 'MP-DocVQA', data }, null, 2), name)

  it.each(['one/val.json', 'two/qas/val.json'])('finds the images for %s and counts pages from 1', async (name) => {
    const imageDirectory = dirname(writeQuestionFile('', `${name.split('/')[0]}/images/ab_p4.jpg`))
    const question = {
      id: 7,
      question: 'Who?',
      files: [join(imageDirectory, 'ab_p4.jpg'), join(imageDirectory, 'ab_p5.jpg')],
    }
    expect(await readLabelledQuestions(writeSplit(name, { ...record, answers: ['Ada'], answer_page_idx: 1 }))).toEqual([
      { ...question, answerable: true, answers: ['Ada'], pages: [2] },
    ])
    expect(await readQuestions(writeSplit(name, record))).toEqual([question])
    await expect(readLabelledQuestions(writeSplit(name, record))).rejects.toThrow(
      'Record 1 of val.json has no "answers".',
    )
  })

  it('names the missing image directory', async () => {
    await expect(readQuestions(writeSplit('three/qas/val.json', record))).rejects.toThrow('"images" directory')
  })
})
