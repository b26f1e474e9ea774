import { expect, test } from 'vitest'
import {
  extractSubject,
  findClauseName,
  findElementReferences,
  findPageReferences,
  getComparisonDirection,
  normalizeQuestion,
} from './questions.ts'

test.each([
  ['invoice number', 'What is the invoice number?'],
  ['INVOICE NUMBER:', 'What is the invoice number?'],
  ['  who signed\nit ', 'Who signed it?'],
  ['Could you please tell me the due date?', 'What is the due date?'],
  ['What is the debt in FY2021?Answer in millions.', 'What is the debt in FY2021?'],
  ['what was the rate. Round to one decimal place', 'What was the rate?'],
  ['I lost my card. Who will answer my call?', 'I lost my card. Who will answer my call?'],
  ['What did Larkhollow Inc. reply', 'What did Larkhollow Inc. reply?'],
  ['Is it signed', 'Is it signed?'],
])('"%s" is normalised to "%s"', (originalText, question) => expect(normalizeQuestion(originalText)).toBe(question))

test('the subject is the quoted text, or the question without its reference to the document', () => {
  expect(extractSubject('What is the "Ship via" on this order?')).toBe('Ship via')
  expect(extractSubject('Who signed this letter?').trim()).toBe('Who signed  ?')
})

test.each([
  ['What does the termination clause say?', 'termination'],
  ['What is the clause on late payment?', 'late payment'],
  ['What does section 4.2 say?', '4.2'],
  ['What is the notice period in the termination clause?', undefined],
])('"%s" refers to the clause %s', (question, name) => expect(findClauseName(question)?.trim()).toBe(name))

test('finds the page references, element references and comparison direction of a question', () => {
  expect(findPageReferences('What is on page 3 and the last page?', 9)).toEqual([3, 9])
  expect(findPageReferences('Which cars are on pages 10 and 11, on page three or on the cover?', 20)).toEqual([
    10, 11, 3, 1,
  ])
  expect(findElementReferences('What does Table 2 or Fig. 4 show?')).toEqual(['table 2', 'fig 4'])
  expect(['Which year was larger?', 'Which was lowest?', 'What is the fee?'].map(getComparisonDirection)).toEqual([
    1, -1, 0,
  ])
})
