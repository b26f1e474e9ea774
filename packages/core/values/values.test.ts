import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { getAnswerKey, isSameAnswer } from './answer-key.ts'
import { inferConventions } from './conventions.ts'
import { findEntities, findNames, getEntityKind } from './entities.ts'
import { normalizeValue, parseValue } from './parse-value.ts'

const normalizeInDocument = (text: string, document: string) => normalizeValue(text, inferConventions([document]))
const isMerged = (a: string, b: string) => isSameAnswer(getAnswerKey(a), getAnswerKey(b))
const formatCents = (cents: number, locale: string) =>
  (cents / 100).toLocaleString(locale, { minimumFractionDigits: 2 })

describe('entities', () => {
  test.each([
    ['March 3, 2025', 'date'],
    ['3rd day of March, 2025', 'date'],
    ['2025-03-03', 'date'],
    ['ninety (90) days', 'duration'],
    ['one hundred eighty (180) business days', 'duration'],
    ['$ 1,200.50', 'amount'],
    ['1.200,50 €', 'amount'],
    ['$(9.8) million', 'amount'],
    ['12.5%', 'percentage'],
    ['2019', 'year'],
    ['INV-2041', 'code'],
    ['(503) 555-0100', 'code'],
    ['1,758', 'number'],
    ['Oregon', undefined],
    ['30 days later', undefined],
  ])('the kind of %s is %s', (text, kind) => expect(getEntityKind(text)).toBe(kind))

  test('are ordered, in bounds and disjoint', async () => {
    const word = fc.constantFrom('May', '3,', '2024.', '$', '5.00', '(30)', 'days', 'of', 'A-1', '%', 'ten', '-')
    await fc.assert(
      fc.property(fc.array(word), (words) => {
        let end = 0
        for (const { from, to } of findEntities(words)) {
          expect(from >= end && to > from && to <= words.length).toBe(true)
          end = to
        }
      }),
    )
  })

  test('a name includes "of" and ends at a comma', () => {
    const words = 'Payment goes to the Bank of Larkhollow, Astoria by wire. Fees apply.'.split(' ')
    expect(findNames(words).map(({ from, to }) => words.slice(from, to).join(' '))).toEqual([
      'Bank of Larkhollow,',
      'Astoria',
    ])
  })
})

describe('dates', () => {
  test.each([
    ['March 3, 2025', '2025-03-03'],
    ['3 SEPT 2025', '2025-09-03'],
    ['25/12/2024', '2024-12-25'],
    ['12/25/2024', '2024-12-25'],
    ['05.05.2024', '2024-05-05'],
    ['2024/1/2', '2024-01-02'],
    ['03/29/20', '2020-03-29'],
    ['29.03.99', '1999-03-29'],
    ['3-Mar-20', '2020-03-03'],
    ['Mar 14/68', '2068-03-14'],
  ])('%s is %s', (text, date) => expect(normalizeValue(text)).toEqual({ type: 'date', date }))

  test.each(['01/02/2024', '01/02/24', '31/02/2024', 'March 2025', 'March 20', '1.13.10'])(
    '%s has no value',
    (text) => {
      expect(normalizeValue(text)).toBeUndefined()
    },
  )

  test.each([
    ['Due 25/02/2024', '2024-02-01'],
    ['Due 02/25/24.', '2024-01-02'],
    ['Summe 1.310,25 €', '2024-02-01'],
    ['From 25/02/2024 to 02/26/2024', undefined],
    ['Total $1,310.25, see section 1.13.10', undefined],
  ])('01/02/2024 in a document with "%s" is %s', (document, date) => {
    expect(normalizeInDocument('01/02/2024', document)).toEqual(date && { type: 'date', date })
  })

  test("a formatted date parses to itself, given another date in the locale's format", async () => {
    const date = fc.date({ min: new Date('1969-01-01'), max: new Date('2068-12-31'), noInvalidDate: true })
    const locale = fc.constantFrom('en-US', 'en-GB', 'de-DE', 'nl-NL')
    await fc.assert(
      fc.property(date, locale, fc.constantFrom('numeric', '2-digit'), (date, locale, year) => {
        const { format } = new Intl.DateTimeFormat(locale, { year, month: '2-digit', day: '2-digit', timeZone: 'UTC' })
        expect(normalizeInDocument(format(date), format(new Date('2021-07-23')))).toEqual({
          type: 'date',
          date: date.toISOString().slice(0, 10),
        })
      }),
    )
  })
})

describe('amounts', () => {
  test.each([
    ['$3,210.00', 3210, '$'],
    ['$1,234', 1234, '$'],
    ['$3.459', 3.459, '$'],
    ['$.50', 0.5, '$'],
    ['1.234,56 €', 1234.56, '€'],
    ['1 234,56 zł', 1234.56, 'zł'],
    ['EUR 12,50', 12.5, 'EUR'],
    ["CHF 1'250.50", 1250.5, 'CHF'],
    ['₹1,23,456', 123_456, '₹'],
    ['Rs. 500/-', 500, undefined],
    ['€ 500,-', 500, '€'],
    ['R$ 1.500', 1500, 'R$'],
    ['1.500 DKK', 1500, 'DKK'],
    ['USD 1,500', 1500, 'USD'],
    ['($45.10)', -45.1, '$'],
    ['(1,200.00)', -1200, undefined],
    ['$(9.8) million', -9_800_000, '$'],
    ['–€5k', -5000, '€'],
    ['1,200.00-', -1200, undefined],
    ['1.200,00- €', -1200, '€'],
    ['1,200.00 CR', -1200, undefined],
    ['£1,200.00Cr', -1200, '£'],
    ['1,200.00 DR', 1200, undefined],
    ['$0.00-', 0, '$'],
    ['$310 (1)', 310, '$'],
  ])('%s is %d', (text, amount, currency) => expect(normalizeValue(text)).toEqual({ type: 'amount', amount, currency }))

  test.each(['€1.234', '1,234', '12.50%', '$5-$10', '370,000,00', 'Oregon', 'Room 12.50'])(
    '%s has no value',
    (text) => {
      expect(normalizeValue(text)).toBeUndefined()
    },
  )

  test.each([
    ['5.241 €', 'Total 1.310,25 €', 5241],
    ['5.241 €', 'Section 10.25, section 10.26: 12,50 €', 5241],
    ['5.241 €', 'Total €1,310.25', 5.241],
    ['€5,241', 'Tax 12.50, shipping 4.00', 5241],
    ['$1.500', 'Total $2.350.000', 1500],
    ['R$ 1.500', 'Total $1,310.25', 1500],
    ['$1,500', 'Total 1.310,25 €', 1500],
    ['5.241 €', 'See section 10.25', undefined],
    ['5.241 €', '1.310,25 € or $1,410.25', undefined],
  ])('%s in a document with "%s" is %s', (text, document, expected) => {
    expect(normalizeInDocument(text, document)).toEqual(expected && expect.objectContaining({ amount: expected }))
  })

  test('a formatted amount parses to itself in each locale and sign notation', async () => {
    const locale = fc.constantFrom('en-US', 'en-IN', 'de-DE', 'de-CH', 'fr-FR')
    const notation = fc.constantFrom('-€#', '€-#', '−# €', '(€#)', '€(#)', '€#-', '# €-', '€# CR', '#-')
    await fc.assert(
      fc.property(fc.integer({ min: 1, max: 1e10 }), locale, notation, (cents, locale, notation) => {
        const digits = formatCents(cents, locale)
        expect(normalizeValue(`€${digits}`)).toMatchObject({ amount: cents / 100 })
        expect(normalizeValue(notation.replace('#', digits))).toMatchObject({ amount: -cents / 100 })
      }),
      { numRuns: 1000 },
    )
  })

  test("an integer amount parses to itself, given another amount in the locale's format", async () => {
    await fc.assert(
      fc.property(fc.nat(2e6), fc.nat(1e8), fc.constantFrom('en-US', 'de-DE'), (amount, otherCents, locale) => {
        const document = `Total ${formatCents(otherCents, locale)} €`
        expect(normalizeInDocument(`${amount.toLocaleString(locale)} €`, document)).toMatchObject({ amount })
      }),
    )
  })

  test('any text parses to a finite number, a valid date or undefined', async () => {
    await fc.assert(
      fc.property(fc.stringMatching(/^[-\d.,'/() $€%kCR]{0,14}$/), (text) => {
        const value = parseValue(text)
        if (value) expect(Number.isFinite(value.type === 'date' ? Date.parse(value.date) : value.amount)).toBe(true)
      }),
      { numRuns: 5000 },
    )
  })
})

describe('answer keys', () => {
  test.each([
    ['(1,200)', '1,200'],
    ['1,200.00-', '1,200.00'],
    ['$500', '€500'],
    ['15%', '$15'],
    ['12,50 €', '1250 €'],
    ['1.5', '15'],
    ['1/11/2024', '11/1/2024'],
    ['1/11', '11/1'],
    ['a fee of 12,50 €', 'a fee of 1250 €'],
    ['$5 a day', '£5 a day'],
    ['by 1/11/2024', 'by 11/1/2024'],
  ])('%s and %s are distinct', (a, b) => expect(isMerged(a, b)).toBe(false))

  test.each([
    ['$3,210.00', '3,210.00'],
    ['1,200', '1200'],
    ['(1,200)', '-1,200'],
    ['(2019)', '2019'],
    ['The State of Oregon', 'state of Oregon,'],
    ['555-0100', '5550100'],
    ['March 3, 2025', 'MARCH 3 2025'],
  ])('%s and %s are the same answer', (a, b) => expect(isMerged(a, b)).toBe(true))

  test('amounts that differ in sign or by a power of ten are distinct', async () => {
    await fc.assert(
      fc.property(fc.integer({ min: 1, max: 1e9 }), fc.constantFrom('en-US', 'de-DE'), (cents, locale) => {
        const digits = formatCents(cents, locale)
        expect(isMerged(digits, `(${digits})`)).toBe(false)
        expect(isMerged(digits, digits.replace(/\D/g, ''))).toBe(false)
      }),
    )
  })
})
