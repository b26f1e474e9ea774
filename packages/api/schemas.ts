import { z } from 'zod'
import { answerSchema, modeSchema } from '../core/answer.ts'
import { schemaInputSchema } from '../core/extract/extraction.ts'
import { historySchema } from '../core/history-schema.ts'
import { LIMITS } from '../core/limits.ts'
import { documentIdSchema } from '../core/storage/keys.ts'
import { tableSchema } from '../core/tables/table.ts'
import { MAX_QUESTIONS } from '../service/answers.ts'
import { documentInfoSchema, errorBodySchema } from '../service/document-info.ts'

export const PASSWORD_HEADER = 'x-pinpage-password'
export const MAX_JOINED_DOCUMENTS = 500
export const MAX_HIGHLIGHTS = 200
export const MAX_NAME_LENGTH = 255

const name = z.string().max(MAX_NAME_LENGTH).describe("A label for the document, such as its file's name.")
const password = z.string().max(1000).describe('For a locked PDF. It is never stored.')
const file = z.file().meta({ type: 'string', format: 'binary' }).describe('The document.')
const question = z.string().min(1).describe(`Up to ${LIMITS.questionCharacters} characters.`)
const formQuestion = z.string().describe(`${question.description} An empty field counts as absent.`)

const askOptions = {
  mode: modeSchema.optional().describe("Which models run. The server's own setting by default."),
  pages: z.string().max(10_000).optional().describe('The pages to look in, such as 1-3,7. All of them by default.'),
  password: password.optional(),
}

export const uploadFormSchema = z.strictObject({ file, name: name.optional(), password: password.optional() })

export const askFormSchema = z.strictObject({
  file,
  question: formQuestion.optional().describe('Gives an answer. Send this or `questions`.'),
  questions: z
    .array(formQuestion)
    .min(1)
    .optional()
    .describe(`Repeat this field for each question, up to ${MAX_QUESTIONS}. Gives \`answers\`, in order.`),
  name: name.optional(),
  ...askOptions,
})

export const uploadRequestSchema = z.strictObject({
  sha256: z
    .string()
    .regex(/^[0-9a-fA-F]{64}$/, 'It is a SHA-256 in hex')
    .describe("Of the file's bytes, in hex."),
  size: z.int().nonnegative().describe('In bytes.'),
  name: name.optional(),
  password: password.optional(),
})

export const askRequestSchema = z.strictObject({
  question: question.optional().describe('Gives an answer. Send this or `questions`.'),
  questions: z.array(question).min(1).optional().describe(`Gives \`answers\`, in order. Up to ${MAX_QUESTIONS}.`),
  history: historySchema.optional(),
  join: z
    .array(documentIdSchema)
    .optional()
    .describe(`Up to ${MAX_JOINED_DOCUMENTS} more documents, whose pages follow on as if all were one file.`),
  ...askOptions,
})

export const extractRequestSchema = z.strictObject({
  schema: schemaInputSchema,
  join: askRequestSchema.shape.join,
  ...askOptions,
})

export const listQuerySchema = z.object({
  limit: z.coerce.number().int().min(1).max(200).default(50),
  cursor: documentIdSchema.optional().describe('The `next` of the page before.'),
})

export const statusQuerySchema = z.object({
  wait: z.coerce.number().min(0).default(0).describe('Seconds to wait for indexing to end, up to the deadline.'),
})

export const imageQuerySchema = z.object({
  size: z.coerce.number().int().min(16).max(4000).default(1600).describe('The longest edge, in pixels.'),
  format: z.enum(['jpeg', 'png']).default('jpeg'),
  highlight: z
    .string()
    .regex(/^([01](\.\d+)?,){3}[01](\.\d+)?(;([01](\.\d+)?,){3}[01](\.\d+)?)*$/, 'It is left,top,width,height')
    .optional()
    .describe(`Up to ${MAX_HIGHLIGHTS} boxes to mark, each as left,top,width,height, with \`;\` between them.`),
})

export const tablesQuerySchema = z.object({ format: z.enum(['json', 'csv']).default('json') })

export const tableListSchema = z.object({ tables: z.array(tableSchema) })

export const uploadOfferSchema = z.object({
  id: documentIdSchema,
  status: z.literal('awaiting_upload'),
  upload: z.object({
    method: z.literal('PUT'),
    url: z.string().describe("Needs no key. One that starts with `/` is on the API's own server."),
    headers: z.record(z.string(), z.string()).describe('To send with the bytes.'),
    expiresAt: z.iso.datetime(),
  }),
  directUploadBytes: z.int().describe('A file up to this size can go as multipart instead.'),
})

export const documentListSchema = z.object({
  documents: z.array(documentInfoSchema),
  next: documentIdSchema.nullable().describe('The `cursor` of the next page, or null on the last.'),
})

export const answersSchema = z.object({ answers: z.array(answerSchema) })

export const apiErrorSchema = errorBodySchema.extend({
  requestId: z.string().describe("Also in the X-Request-Id header, and in the server's log."),
})

export type UploadRequest = z.infer<typeof uploadRequestSchema>
export type AskRequest = z.infer<typeof askRequestSchema>
export type UploadOffer = z.infer<typeof uploadOfferSchema>
export type DocumentList = z.infer<typeof documentListSchema>
export type TableList = z.infer<typeof tableListSchema>
export type Answers = z.infer<typeof answersSchema>
export type ApiErrorBody = z.infer<typeof apiErrorSchema>
