import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { encodeUtf8 } from '../bytes.ts'
import { PinpageError } from '../errors.ts'
import { trimAnswer } from './answer-text.ts'
import { detectOtherLanguage } from './language.ts'
import { formatPageRanges, parsePageRanges } from './page-ranges.ts'
import { checkQuestion, parseQuestionLines } from './question.ts'
import { extractTerms } from './terms.ts'

describe('page ranges', () => {
  test.each([
    ['1-3,7', [1, 2, 3, 7]],
    [' 7 , 2 – 3 ', [2, 3, 7]],
    ['8-', [8, 9]],
    ['8-99999999999', [8, 9]],
  ])('parses %s', (text, pages) => expect(parsePageRanges(text, 9)).toEqual(pages))

  test.each(['', '0', '3-1', 'x', '1,,2', '1.5', '10'])('rejects "%s"', (text) => {
    expect(() => parsePageRanges(text, 9)).toThrow(PinpageError)
  })

  test('formatting and parsing round-trip', async () => {
    await fc.assert(
      fc.property(fc.uniqueArray(fc.integer({ min: 1, max: 40 }), { minLength: 1 }), (pages) => {
        const sorted = pages.toSorted((a, b) => a - b)
        expect(parsePageRanges(formatPageRanges(sorted), 40)).toEqual(sorted)
      }),
    )
  })

  test('any text yields pages within the document or an invalid_request error', async () => {
    await fc.assert(
      fc.property(fc.stringMatching(/^[\d, x.-]{0,12}$/), (text) => {
        try {
          for (const page of parsePageRanges(text, 20)) expect(page >= 1 && page <= 20).toBe(true)
        } catch (error) {
          expect(error).toMatchObject({ code: 'invalid_request' })
        }
      }),
      { numRuns: 2000 },
    )
  })
})

test.each([
  ['Oregon.', 'Oregon'],
  ['("Provider"),', '("Provider")'],
  ['“Provider”),', 'Provider'],
  ['Larkhollow, Inc.', 'Larkhollow, Inc.'],
  ['(5,062)', '(5,062)'],
  ['-12.50;', '-12.50'],
])('the answer %s is trimmed to %s', (text, trimmed) => expect(trimAnswer(text)).toBe(trimmed))

test('terms ignore case, accents, suffixes and thousands separators', () => {
  expect(extractTerms('The RENEWALS of Café 1,200')).toEqual(extractTerms('renewal cafe 1200'))
})

test('a question is rejected when empty or too long', () => {
  expect(() => checkQuestion(' ? ')).toThrow('empty')
  expect(() => checkQuestion('a'.repeat(1001))).toThrow('limit is 1000')
})

test('parsing a question file ignores a byte-order mark, line ending style and blank lines', () => {
  expect(parseQuestionLines(encodeUtf8('\ufeffWho?\r\n\r\n  When? \rWhy?\n'))).toEqual(['Who?', 'When?', 'Why?'])
})

test.each([
  ['Der Vertrag beginnt am ersten April und verlängert sich jeweils um ein Jahr, wenn er nicht gekündigt wird.', 'deu'],
  [
    'Le présent contrat est régi par le droit français et prend effet à la date de sa signature par les parties.',
    'fra',
  ],
  ['The contract starts on the first of April, and renews for a year unless one of the parties ends it.', undefined],
  ['Invoice Number Order Date Customer Product Description Quantity Unit Price Amount Sales Tax Total Due', undefined],
  ['Total 12', undefined],
])('the other language of "%s" is %s', async (text, code) => expect(await detectOtherLanguage(text)).toBe(code))
