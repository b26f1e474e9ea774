import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { PinpageError } from '../errors.ts'
import { formatCsvHeader, formatCsvRows } from './format-csv.ts'
import { formatQuestion } from './format-question.ts'
import { READY_SCHEMAS, resolveSchema } from './ready-schemas.ts'
import { formatPointer, listLeaves, parseSchema, type ScalarProperty } from './schema.ts'

const createObject = (properties: object) => ({ type: 'object', properties })

test('reads the types, nested objects and nullable values of a schema that Zod generates', () => {
  const schema = z.object({
    invoiceNumber: z.string().describe('As printed.'),
    due_date: z.iso.date().nullable(),
    seller: z.object({ VATNumber: z.string() }),
    parties: z.array(z.string()),
    items: z.array(z.object({ quantity: z.int() })),
  })
  expect(listLeaves(parseSchema(z.toJSONSchema(schema)))).toMatchObject([
    { phrase: 'invoice number', type: 'string', description: 'As printed.' },
    { phrase: 'due date', type: 'date' },
    { phrase: 'seller vat number', path: ['seller', 'VATNumber'] },
    { type: 'list', item: { phrase: 'parties', type: 'string' } },
    { type: 'table', columns: [{ phrase: 'quantity', type: 'integer' }] },
  ])
})

test('follows a reference to a definition', () => {
  const schema = {
    $defs: { Item: createObject({ price: { type: ['number', 'null'] } }) },
    ...createObject({ items: { type: 'array', items: { $ref: '#/$defs/Item' } } }),
  }
  expect(listLeaves(parseSchema(schema))).toMatchObject([{ columns: [{ type: 'number' }] }])
})

test.each(['anyOf', 'oneOf', 'allOf'])('follows a reference in %s, and rejects two types there', (keyword) => {
  const createSchema = (...types: object[]) => ({
    $defs: { Price: { type: 'number' } },
    ...createObject({ price: { [keyword]: types } }),
  })
  expect(listLeaves(parseSchema(createSchema({ $ref: '#/$defs/Price' })))).toMatchObject([{ type: 'number' }])
  expect(() => parseSchema(createSchema({ type: 'number' }, { type: 'string' }))).toThrow(`"${keyword}" must have one`)
})

test.each([
  ['due_date', {}, 'What is the due date?'],
  ['rent', { description: 'The monthly rent.' }, 'What is the monthly rent?'],
  ['names', { items: {}, description: 'The signatories' }, 'What are the signatories?'],
  ['isSigned', { type: 'boolean' }, 'Is it signed?'],
  ['has_parking', { type: 'boolean' }, 'Does it have parking?'],
  ['pets', { type: 'boolean', description: 'Whether pets are allowed' }, 'Is it true that pets are allowed?'],
])('asks for %s %j with "%s"', (name, node, expected) => {
  const [leaf] = listLeaves(parseSchema(createObject({ [name]: node })))
  expect(formatQuestion(leaf as ScalarProperty)).toBe(expected)
})

test('the CSV flags a list that has a doubtful item', () => {
  const root = parseSchema(createObject({ dates: { items: { format: 'date' } } }))
  const extraction = { data: { dates: ['2025-03-14', '2025-03-07'] }, needsReview: ['/dates/1'] }
  expect(formatCsvRows(root, 'a.pdf', extraction)).toEqual(['a.pdf,"2025-03-14; 2025-03-07",dates,'])
})

test.each([
  [null, 'invalid_request', /The schema is not valid/],
  ['invoices', 'invalid_request', /one of invoice, receipt, bank-statement, contract, received "invoices"/],
  [{ type: 'string' }, 'invalid_request', /"type" "object"/],
  [createObject({}), 'invalid_request', /at least one entry/],
  [createObject({ total: { type: 'money' } }), 'invalid_request', /"total".*received "money"/],
  [createObject({ '--': {} }), 'invalid_request', /no letter or digit/],
  [createObject({ a: { $ref: 'other.json' } }), 'invalid_request', /"\$ref".*received "other.json"/],
  [createObject({ a: { $ref: '#/properties/a' } }), 'invalid_request', /"\$ref"/],
  [createObject({ a: { items: { $ref: '#/properties/a' } } }), 'invalid_request', /must not be an array/],
  [createObject({ a: { items: createObject({ b: { items: {} } }) } }), 'invalid_request', /must not contain/],
  [createObject({ a: { $ref: '#' } }), 'too_large', /5 levels/],
  [createObject(Object.fromEntries(Array.from({ length: 101 }, (_, index) => [`a${index}`, {}]))), 'too_large', /100/],
])('rejects %j', (schema, code, message) => {
  expect(() => resolveSchema(schema)).toThrow(
    expect.objectContaining({ code, message: expect.stringMatching(message) }),
  )
})

test('any JSON value is parsed, or rejected with a PinpageError', async () => {
  await fc.assert(
    fc.property(
      fc.dictionary(fc.constantFrom('type', 'items', 'properties', '$ref', 'anyOf'), fc.jsonValue()),
      (node) => {
        try {
          expect(parseSchema(createObject({ value: node })).properties).toHaveLength(1)
        } catch (error) {
          expect(error).toBeInstanceOf(PinpageError)
        }
      },
    ),
    { seed: 1 },
  )
})

test.each([...READY_SCHEMAS.keys()])('the ready schema %s is valid', (name) => {
  expect(resolveSchema(name).properties.length).toBeGreaterThan(5)
})

test('a pointer escapes its separators', () => {
  expect(formatPointer(['a/b', 0, '~c'])).toBe('/a~1b/0/~0c')
})

test('CSV has a row for each item, names the doubtful cells, and keeps a formula as text', () => {
  const root = parseSchema(createObject({ vendor: {}, items: { items: createObject({ name: {}, price: {} }) } }))
  const data = {
    vendor: '=SUM(A1)',
    items: [
      { name: 'Nut, M4', price: -2.5 },
      { name: 'Bolt', price: null },
    ],
  }
  expect([
    formatCsvHeader(root),
    ...formatCsvRows(root, 'a.pdf', { data, needsReview: ['/vendor', '/items/1/price'] }),
    ...formatCsvRows(root, 'b.pdf', { error: { message: 'It is empty.' } }),
  ]).toEqual([
    '\ufefffile,vendor,items.name,items.price,needs_review,error',
    `a.pdf,'=SUM(A1),"Nut, M4",-2.5,vendor,`,
    `a.pdf,'=SUM(A1),Bolt,,"vendor, items.price",`,
    'b.pdf,,,,,It is empty.',
  ])
})
