import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { isInLanguage } from '../ask/query/question-language.ts'
import type { Word } from '../page.ts'
import { endsSentence } from '../text/sentences.ts'
import { inferConventions } from '../values/conventions.ts'
import { normalizeValue } from '../values/parse-value.ts'
import { loadAnalyzer } from './analyzer.ts'
import { hasLatinScript } from './scripts.ts'

test.each([
  ['deu', 'die Rechnungen der Käufer', 'Rechnung Käufers'],
  ['fra', "les factures de l'acheteur", 'facture acheteurs'],
  ['spa', 'las facturas del comprador', 'factura compradores'],
  ['ita', 'le fatture del compratore', 'fattura compratori'],
  ['por', 'as faturas do comprador', 'fatura compradores'],
  ['nld', 'de facturen van de koper', 'factuur kopers'],
  ['rus', 'о договорах и покупателях', 'договор покупатель'],
  ['cmn', '合同的金额', '合同 金额'],
])('%s: "%s" has the terms of "%s"', async (language, text, other) => {
  const { extractTerms } = await loadAnalyzer(language)
  expect(extractTerms(text)).toHaveLength(2)
  expect(extractTerms(text)).toEqual(extractTerms(other))
})

test('terms do not depend on the Unicode normal form, and contain no space', async () => {
  for (const language of ['rus', 'fra', 'und']) {
    const { extractTerms } = await loadAnalyzer(language)
    const property = fc.property(fc.string({ unit: 'grapheme' }), (text) => {
      expect(extractTerms(text.normalize('NFD'))).toEqual(extractTerms(text))
      expect(extractTerms(text).join('')).not.toMatch(/\s/)
    })
    await fc.assert(property, { seed: 18 })
  }
})

test.each([
  ['deu', 'Was ist der Betrag?', true],
  ['deu', 'What was the "Betrag der Rechnung"?', false],
  ['fra', 'What is the dépôt?', false],
  ['rus', 'Сумма договора', true],
])('%s: isInLanguage("%s") is %s', async (language, question, expected) => {
  expect(isInLanguage(question, await loadAnalyzer(language))).toBe(expected)
})

test('only Latin-script languages have a Latin script', () => {
  expect(['deu', 'por', 'rus', 'cmn', 'und'].filter(hasLatinScript)).toEqual(['deu', 'por'])
})

test.each([
  ['付款。', true],
  ['товар.»', true],
  ['т.е.', false],
])('endsSentence("%s") is %s', (text, expected) => expect(endsSentence([{ text } as Word], 0)).toBe(expected))

test.each([
  ['deu', '3. März 2024', { date: '2024-03-03' }],
  ['deu', '04.05.2024', { date: '2024-05-04' }],
  ['fra', '1er août 2023', { date: '2023-08-01' }],
  ['spa', '15 de marzo de 2024', { date: '2024-03-15' }],
  ['rus', '15 марта 2024 г.', { date: '2024-03-15' }],
  ['deu', '1.250 Euro', { amount: 1250, currency: 'EUR' }],
  ['deu', '2,5 Mio. €', { amount: 2_500_000, currency: '€' }],
  ['rus', '1 234,50 руб.', { amount: 1234.5, currency: 'RUB' }],
  ['rus', '3 млн рублей', { amount: 3_000_000, currency: 'RUB' }],
])('%s: the value of "%s" is %j', (language, text, expected) => {
  expect(normalizeValue(text, inferConventions([], language))).toMatchObject(expected)
})

test("a document's own numbers override its language's convention", () => {
  expect(inferConventions(['Total: $1,234.50'], 'spa').decimalSeparator).toBe('.')
})
