import { expect, test } from 'vitest'
import { answerSchema } from '../core/answer.ts'
import { wordAnswer } from '../core/answer-wording.ts'
import type { AnswerLine } from './answer-lines.ts'
import { formatFileRow } from './spreadsheet.ts'

const createLine = (answer: string, value?: object) =>
  ({
    answered: true,
    answer,
    value,
    confidence: 0.9,
    citations: [{ page: 2, boxes: [{}] }],
    alternatives: [],
    warnings: [],
  }) as unknown as AnswerLine

test.each(['=SUM(A1)', '+1', '-2+3', '@cmd', '\t=1'])('the text %j is never a formula', (text) => {
  expect(
    formatFileRow(text, ['Total?'], [createLine(text)])
      .split(',')
      .slice(0, 2)
      .map((cell) => cell[0]),
  ).toEqual(["'", "'"])
})

test('a negative value stays a number, and separators stay in their cell', () => {
  expect(formatFileRow('a;b.pdf', ['Total?'], [createLine('($1,200.50)', { type: 'amount', amount: -1200.5 })])).toBe(
    '"a;b.pdf","($1,200.50)",-1200.5,0.9,2,,',
  )
})

test.each(answerSchema.shape.reason.unwrap().options)('the notes name the question and the reason %s', (reason) => {
  const alternatives = [{ answer: 'Friday', confidence: 0.3, citations: [{ page: 4 }] }]
  const refusal = { answered: false, answer: null, reason, pages: [], citations: [], alternatives, warnings: [] }
  const row = formatFileRow('a.pdf', ['Total?', 'Due?'], [createLine('$5'), refusal])
  expect(row.replaceAll('"', '')).toContain(
    `a.pdf,$5,,0.9,2,,,,,[Due?] ${wordAnswer(refusal).headline.replaceAll('"', '')}`,
  )
})

test('an alternative names its question, and a warning is given once', () => {
  const line = { ...createLine('$5'), warnings: ['Page 3 is damaged.'] }
  const alternatives = [{ answer: '$6', citations: [{ page: 4 }] }]
  expect(formatFileRow('a.pdf', ['Tax?', 'Total?'], [line, { ...line, alternatives }])).toContain(
    ',"Page 3 is damaged. [Total?] It could also be ""$6"" (page 4).",',
  )
})
