import { basename, dirname, resolve } from 'node:path'
import { z } from 'zod'
import { toErrorBody } from '../../core/errors.ts'
import { historySchema } from '../../core/history-schema.ts'
import { parseJson, parseRecord } from './parse.ts'
import { type InvalidLine, LABEL_KINDS, type LabelledQuestion, type Question } from './question.ts'

// JSON.parse rounds a number above MAX_SAFE_INTEGER, so it could not be echoed.
const idSchema = z
  .union([z.string(), z.number()], 'Expected a string or a number')
  .refine(
    (id) => typeof id === 'string' || Math.abs(id) <= Number.MAX_SAFE_INTEGER,
    'A number above 2^53 - 1 must be a string',
  )

const pathSchema = z.string().min(1)

const questionSchema = z.object({
  id: idSchema.nullish(),
  files: z.preprocess((files) => (typeof files === 'string' ? [files] : files), z.array(pathSchema).min(1)),
  question: z.string().regex(/\S/, 'It must not be blank'),
  history: historySchema.optional(),
  collection: z.boolean().optional(),
})

const textsSchema = z.array(z.union([z.string(), z.number().transform(String)]))

const labelledSchema = questionSchema
  .extend({
    answerable: z.boolean().optional(),
    answers: textsSchema.default([]),
    pages: z.array(z.int().min(1, 'Pages are counted from 1')).default([]),
    file: pathSchema.optional(),
    items: textsSchema.optional(),
    // A file may use `kind` for categories of its own.
    kind: z.enum(LABEL_KINDS).optional().catch(undefined),
    computed: z.boolean().optional().catch(undefined),
  })
  .refine((line) => line.answerable !== undefined || line.answers.length + line.pages.length > 0, {
    message: 'has no labels. Give it "answers", "pages" or "answerable": false',
  })
  .refine((line) => line.answerable !== false || line.answers.length === 0, {
    path: ['answers'],
    message: 'It must be empty when "answerable" is false',
  })
  .transform(({ computed, ...line }) => ({
    ...line,
    answerable: line.answerable ?? true,
    ...(computed && { kind: 'computed' as const }),
  }))

export function parseQuestionLines(text: string, path: string): (Question | InvalidLine)[] {
  return parseLines(questionSchema, text, path)
}

export function parseLabelledLines(text: string, path: string): (LabelledQuestion | InvalidLine)[] {
  return parseLines(labelledSchema, text, path)
}

function parseLines<Line extends z.infer<typeof questionSchema>>(
  schema: z.ZodType<Line>,
  text: string,
  path: string,
): ((Line & Question) | InvalidLine)[] {
  return splitRecords(text).map(({ value, noun, number }) => {
    const id = idSchema.safeParse((value as { id?: unknown } | null)?.id).data ?? number
    try {
      const parsed = parseRecord(schema, value, `${noun} ${number} of ${basename(path)}`)
      return { ...parsed, id, files: parsed.files.map((file) => resolve(dirname(path), file)) }
    } catch (error) {
      return { id, error: toErrorBody(error) }
    }
  })
}

/** The lines that aren't blank, or the items of a file that is one array of objects. */
function splitRecords(text: string): { value: unknown; noun: 'Line' | 'Record'; number: number }[] {
  const { data: items } = z.array(z.looseObject({})).min(1).safeParse(parseJson(text))
  if (items) return items.map((value, index) => ({ value, noun: 'Record', number: index + 1 }))
  return text
    .split(/\r\n?|\n/)
    .flatMap((line, index) => (line.trim() ? [{ value: parseJson(line.trim()), noun: 'Line', number: index + 1 }] : []))
}
