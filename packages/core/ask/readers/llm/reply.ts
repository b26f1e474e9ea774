import { attempt } from 'es-toolkit'
import { z } from 'zod'
import { QUESTION_KINDS } from '../../query/question-kind.ts'

const replySchema = z.object({
  quotes: z.array(z.object({ page: z.number(), text: z.string() })),
  reasoning: z.string(),
  kind: z.enum(['none', ...QUESTION_KINDS]),
  answer: z.string(),
})

// A server that doesn't enforce the schema may omit what a reply's kind doesn't use, or write a figure as a number.
const lenientSchema = z.object({
  quotes: z.array(z.object({ page: z.coerce.number(), text: z.string() })).default([]),
  kind: replySchema.shape.kind,
  answer: z
    .union([z.string(), z.number().transform(String)])
    .nullish()
    .transform((answer) => answer ?? ''),
})

export type Reply = z.output<typeof lenientSchema>

/** It has only the keywords that every server's constrained decoding supports. */
export function getReplyJsonSchema(): Record<string, unknown> {
  const { $schema, ...schema } = z.toJSONSchema(replySchema)
  return schema
}

/** The JSON object in `text`, which may follow a `<think>` block or be in a code fence. Undefined if it is malformed. */
export function parseReply(text: string): Reply | undefined {
  const body = text.split('</think>').at(-1)!
  const [, value] = attempt(() => JSON.parse(body.slice(body.indexOf('{'), body.lastIndexOf('}') + 1)))
  return lenientSchema.safeParse(value).data
}
