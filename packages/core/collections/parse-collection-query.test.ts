import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { containsReference, isInFileName } from './match-references.ts'
import { parseCollectionQuery } from './parse-collection-query.ts'

const getRequiredTerms = (question: string) =>
  parseCollectionQuery(question, question.startsWith('Does'))
    .required.toSorted((a, b) => a.from - b.from)
    .map(({ terms }) => terms.join(' '))

test.each([
  ['What is the total of invoice INV-2041?', ['inv 2041'], 'What is the total of this invoice?'],
  ['who is the customer on order #77', ['77'], 'who is the customer on this order'],
  ['When does contract no. 4711 end?', ['4711'], 'When does this contract end?'],
  [
    'Which law governs the agreement between Acme, Inc. and Bank of Kent?',
    ['acm', 'bank kent'],
    'Which law governs this agreement?',
  ],
  [
    'What is the contract number of the Acme order dated March 3, 2020?',
    ['acm', '2020-03-03'],
    'What is the contract number of this order?',
  ],
  [
    'What is the Effective Date of the Acme Supply Agreement?',
    ['acm', 'suppli'],
    'What is the Effective Date of this agreement?',
  ],
  ["When does Acme's lease expire?", ['acm'], 'When does this lease expire?'],
  ['What is the Acme invoice number?', ['acm'], 'What is the invoice number?'],
  ['notice period in our contract with zenith', ['zenith'], 'notice period in this contract'],
  ['how much is the acme bill from may 2020', ['acm', '2020-05'], 'how much is this bill'],
  ['Does the Acme contract mention Delaware?', ['acm'], 'Does this contract mention Delaware?'],
  ['What did Acme earn in 2019?', ['acm'], 'What did Acme earn in 2019?'],
  [
    'Which documents must be delivered under the Acme lease?',
    ['acm'],
    'Which documents must be delivered under this lease?',
  ],
  ['What is the fee in section 12?', [], 'What is the fee in section 12?'],
  ['Which company issued invoice 4711?', ['4711'], 'Which company issued this invoice?'],
  ['total due invoice 4711', ['4711'], 'total due this invoice'],
  ['What is the Acme total for May 2020?', ['acm', '2020-05'], 'What is the Acme total for May 2020?'],
  ['When does the Acme for Kids event end?', ['acm', 'kid'], 'When does the Acme for Kids event end?'],
  ['Which invoice number is overdue?', [], 'Which invoice number is overdue?'],
])('"%s" requires %j', (question, terms, documentQuestion) => {
  expect(getRequiredTerms(question)).toEqual(terms)
  const query = parseCollectionQuery(question)
  expect([query.documentQuestion, query.condition]).toEqual([documentQuestion, undefined])
})

test.each([
  ['What is the total for Citizens for a Green City?', 'What is the total?'],
  ['For Acme, what is the total?', 'What is the total?'],
  ["When does Acme's warranty end?", 'When does the warranty end?'],
  ['When did Acme and Beta sign?', 'When did they sign?'],
  ['Who placed the order with a total of $4,455.00?', 'Who placed this order?'],
  ['On the Acme order starting March 3, 2020, what is the total?', 'On this order, what is the total?'],
  ['Who sent the invoice that has order number 4711?', 'Who sent this invoice?'],
  [
    'What is the fee in the contract that Acme signed for late delivery?',
    'What is the fee in the contract they signed for late delivery?',
  ],
  ['What is the total for March 3, 2020?', undefined],
  ['What is the total of the Acme order?', undefined],
  ['Does anything mention Acme?', undefined],
])('"%s" has the generic form %j', (question, expected) => {
  expect(parseCollectionQuery(question, question.startsWith('Does')).genericQuestion).toBe(expected)
})

test.each([
  ['Which contracts are governed by Delaware law?', 'are governed by Delaware law?', ['delawar']],
  ['List all invoices from Acme', 'from Acme', ['acm']],
  ['Which supply agreement has a warranty?', 'has a warranty?', []],
])('"%s" asks for documents', (question, condition, terms) => {
  expect(parseCollectionQuery(question).condition).toBe(condition)
  expect(getRequiredTerms(question)).toEqual(terms)
})

test.each([
  ['the invoice dated March 3, 2020', 'Date: 03/03/20', 'Date: 03/04/20'],
  ['the invoice from March 2020', 'Issued 12 March 2020', 'Issued 12 March 2021'],
  ['the invoice for $1,200', 'Total 1200.00', 'Total 1,200.50'],
  ['invoice 2041-1', 'Invoice # 2041-1', 'Invoice # 2041-2 page 1'],
  ['the contract with Acme Holdings LLC', 'ACME HOLDINGS, L.L.C.', 'Acme Industries sells to many large holdings'],
])('"%s" matches "%s" and not "%s"', (phrase, matching, similar) => {
  const [reference] = parseCollectionQuery(`Who signed ${phrase}?`).required
  expect([matching, similar].map((text) => containsReference(text, reference!))).toEqual([true, false])
})

test("a name matches a file's name, but not its directory", () => {
  const [reference] = parseCollectionQuery('Who signed the contract with Blue Harbour?').required
  const paths = ['a/BlueHarbour_2020.pdf', 'a/blue-harbour.pdf', 'blue harbour/other.pdf']
  expect(paths.map((path) => isInFileName(reference!, path))).toEqual([true, true, false])
})

test('any question parses to references with terms, and to a question that is not empty', async () => {
  const words = [
    'the',
    'Acme',
    'invoice',
    'of',
    'and',
    '#12',
    'May',
    '2020',
    "Beta's",
    'which',
    'no.',
    'Inc.',
    '$5',
    '?',
  ]
  const word = fc.oneof(fc.constantFrom(...words), fc.string({ unit: 'grapheme', maxLength: 4 }))
  await fc.assert(
    fc.property(fc.array(word, { maxLength: 14 }), (parts) => {
      const { required, optional, documentQuestion, genericQuestion } = parseCollectionQuery(`${parts.join(' ')} x`)
      expect([...required, ...optional].every(({ terms }) => terms.length > 0)).toBe(true)
      expect(documentQuestion).toMatch(/\p{L}/u)
      expect(genericQuestion ?? documentQuestion).toMatch(/[\p{L}\p{N}]/u)
    }),
    { numRuns: 300 },
  )
})
