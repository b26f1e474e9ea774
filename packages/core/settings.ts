import { z } from 'zod'
import { modeSchema } from './answer.ts'
import { PinpageError } from './errors.ts'
import { PAGE_READERS } from './ports/encoders.ts'

export const engineSettings = z.object({
  mode: modeSchema.optional().describe('The mode of a question that names none: auto on a CPU, thorough on a GPU.'),
  threshold: z.coerce
    .number()
    .min(0)
    .max(1)
    .default(0.5)
    .describe('The minimum confidence at which an answer is given.'),
  lookPixels: z.coerce
    .number()
    .int()
    .min(512)
    .max(2048)
    .default(1536)
    .describe(
      'The longest edge of a page as the page reader sees it. 1024 takes half the time, and misreads more small type.',
    ),
  pageReader: z.enum(PAGE_READERS).default('smolvlm').describe('The model that reads page images.'),
  llmInputTokens: z.coerce
    .number()
    .int()
    .min(1000)
    .default(6000)
    .describe('The maximum length of the text that the language model receives for a question.'),
  llmImages: z.coerce
    .number()
    .int()
    .min(0)
    .max(5)
    .default(2)
    .describe('How many of the best pages the language model also receives as images, if it accepts images.'),
  llmWeight: z.coerce
    .number()
    .min(1)
    .max(1000)
    .default(15)
    .describe("The factor by which the language model's verified reply multiplies the odds of its answer."),
})

export type EngineSettings = z.infer<typeof engineSettings>

/** `pageReader` is PINPAGE_PAGE_READER, unless its schema has `.meta({ variable })`. */
export function getVariableName(name: string, schema: z.ZodType): string {
  return String(schema.meta()?.variable ?? `PINPAGE_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`)
}

/** Takes each setting from `overrides`, or else from its environment variable. An empty variable counts as unset. */
export function readSettings<Shape extends Record<string, z.ZodType>>(
  schema: z.ZodObject<Shape>,
  environment: Record<string, string | undefined>,
  overrides: Partial<Record<keyof Shape, unknown>> = {},
): z.infer<z.ZodObject<Shape>> {
  const values = Object.entries(schema.shape).map(([name, field]) => [
    name,
    overrides[name] ?? (environment[getVariableName(name, field)] || undefined),
  ])
  const parsed = schema.safeParse(Object.fromEntries(values))
  if (parsed.success) return parsed.data
  const { path, message } = parsed.error.issues[0]!
  const name = String(path[0])
  const source = overrides[name] === undefined ? getVariableName(name, schema.shape[name]!) : name
  throw new PinpageError('invalid_setting', `${source} is not valid. ${message}.`)
}
