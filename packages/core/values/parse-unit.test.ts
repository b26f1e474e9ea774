import { expect, test } from 'vitest'
import { parseUnit } from './parse-unit.ts'

test.each([
  ['(in millions)', { scale: 1e6 }],
  ['In thousands of dollars, except shares in millions', { scale: 1e3, currency: '$' }],
  ['Revenue (£m)', { scale: 1e6, currency: '£' }],
  ["2024 US$'000", { scale: 1e3, currency: 'US$' }],
  ['$000', { scale: 1e3, currency: '$' }],
  ['EUR billion', { scale: 1e9, currency: 'EUR' }],
  ['Umsatz in Mio. €', { scale: 1e6, currency: '€' }],
  ['TEUR', { scale: 1e3, currency: 'EUR' }],
  ["en milliers d'euros", { scale: 1e3, currency: '€' }],
  ['Price (CHF)', { currency: 'CHF' }],
  ['Sales rose by $5 million to $12,000', {}],
  ['Length (m)', {}],
  ['Distance in miles', {}],
  ['31 mars 2024', {}],
])('parses the unit of "%s"', (text, expected) => {
  expect(parseUnit(text)).toEqual(expected)
})
