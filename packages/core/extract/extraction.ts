import { z } from 'zod'
import { answerSchema, type Citation, citationSchema } from '../answer.ts'

/** A JSON Schema, or the name of a ready schema. */
export type SchemaInput = string | object

export const schemaInputSchema = z
  .union([z.string(), z.record(z.string(), z.unknown())])
  .describe('A JSON Schema of an object, or the name of a ready one: invoice, receipt, bank-statement or contract.')

export type Scalar = string | number | boolean | null

/** An extracted value. `amount` is the number that it denotes, whatever its type, for the arithmetic checks. */
export type Reading = { value: Scalar; confidence: number; citations: Citation[]; amount?: number }

/** The readings of an array: a row for each item, with a reading for each column. */
export type ArrayReading = { rows: Reading[][]; confidence: number }

const evidenceSchema = z.object({
  confidence: z.number().describe('The probability, from 0 to 1, that the value is correct, even if it is null.'),
  citations: z.array(citationSchema).describe('Empty for null, and for an array as a whole.'),
})

export const extractionSchema = z.object({
  data: z.record(z.string(), z.unknown()).describe('Fits the schema. What the document lacks is null.'),
  evidence: z.record(z.string(), evidenceSchema).describe('By the JSON Pointer of each value and array in `data`.'),
  needsReview: z.array(z.string()).describe('The JSON Pointers whose confidence is low.'),
  warnings: z.array(z.string()),
  usage: answerSchema.shape.usage,
})

export type Evidence = z.infer<typeof evidenceSchema>
export type Extraction = z.infer<typeof extractionSchema>
