import { z } from 'zod'
import { citationSchema } from '../answer.ts'
import { MAX_RESULT_LIMIT } from './result-limits.ts'

export const resultLimitSchema = z.int().min(1).max(MAX_RESULT_LIMIT)

export const searchResultSchema = citationSchema.pick({ location: true }).extend({
  document: z.string().describe("The SHA-256 of the file's bytes."),
  file: z.string().optional().describe("The file's path or name."),
  page: z.int().describe('Counted from 1 within the file.'),
  text: z.string().describe('The passage: up to 110 words.'),
  boxes: citationSchema.shape.boxes.describe("One for each of the passage's lines."),
  score: z.number().describe('From 0 to 1. It orders the results of one query, and is not a probability.'),
})

export type SearchResult = z.infer<typeof searchResultSchema>
