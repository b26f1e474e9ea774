import { z } from 'zod'
import { MODES } from './modes.ts'

export const modeSchema = z.enum(MODES)
export type { Mode } from './modes.ts'

const boxSchema = z
  .object({ left: z.number(), top: z.number(), width: z.number(), height: z.number() })
  .describe('Fractions of the page as displayed, from its top left.')

export const citationSchema = z.object({
  page: z.int().describe('Counted from 1.'),
  text: z.string().describe('The lines that contain the answer. Empty if the citation is the whole page.'),
  boxes: z.array(boxSchema).describe("One for each line of the answer's words. Empty if the citation is the page."),
  location: z
    .string()
    .optional()
    .describe('The attachment, sheet and cell, or slide in the original file: `plan.xlsx, sheet "Costs", cell B4`.'),
  document: z.string().optional().describe("Of several files: the SHA-256 of the cited file's bytes."),
  file: z.string().optional().describe("Of several files: the cited file's path or name."),
  filePage: z.int().optional().describe('Of several files: the page within the cited file.'),
})

const valueSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('date'), date: z.iso.date() }),
  z.object({
    type: z.literal('amount'),
    amount: z.number(),
    currency: z.string().optional(),
    scale: z
      .number()
      .optional()
      .describe('The multiplier that a table\'s caption or heading states: 1000000 under "in millions".'),
  }),
])

const confidenceSchema = z.number().describe('The probability, from 0 to 1, that this outcome is correct.')

const documentAnswerSchema = z.object({
  answered: z.boolean(),
  answer: z.string().nullable(),
  kind: z.enum(['span', 'list', 'passage', 'yes-no', 'computed']).optional().describe('Absent on a refusal.'),
  expression: z.string().optional().describe('How a `computed` answer is calculated. Each operand has a citation.'),
  items: z.array(z.string()).optional().describe('The parts of an answer that is a list.'),
  value: valueSchema.optional().describe('A date or an amount in normal form, unless it is ambiguous.'),
  resolvedQuestion: z.string().optional().describe('For a follow-up, the self-contained question that was answered.'),
  reason: z.enum(['not_found', 'low_confidence', 'needs_reasoning', 'other_language', 'partly_unreadable']).nullable(),
  confidence: confidenceSchema,
  pages: z.array(z.int()).describe('Best first, starting with the cited page. Present on a refusal too.'),
  citations: z.array(citationSchema),
  alternatives: z
    .array(z.object({ answer: z.string(), confidence: confidenceSchema, citations: z.array(citationSchema) }))
    .describe('Other well-supported answers. On a `low_confidence` refusal, the first is the best guess.'),
  document: z.string().describe("The SHA-256 of the document's bytes. Empty if no document of a collection fits."),
  file: z.string().optional().describe('Of several files: the path or name of the file that is cited first.'),
  usage: z
    .object({ inputTokens: z.int(), outputTokens: z.int(), cached: z.boolean() })
    .optional()
    .describe("The language model's tokens, as its server reports them. A cached reply uses none."),
  warnings: z.array(z.string()),
})

export const answerSchema = documentAnswerSchema.extend({
  matches: z
    .array(documentAnswerSchema)
    .optional()
    .describe('From a collection, if several documents answer or the question asks for documents: one answer each.'),
})

export type Answer = z.infer<typeof answerSchema>
export type Citation = z.infer<typeof citationSchema>
export type Value = z.infer<typeof valueSchema>
