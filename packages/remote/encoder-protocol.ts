import { z } from 'zod'
import { PAGE_READERS } from '../core/ports/encoders.ts'
import { bytesSchema, createListSchema, floatsSchema, type Protocol } from './calls.ts'

export type BatchLimit = { items: number; characters: number }

/**
 * The limits of one call, so that two cores finish it well within SageMaker's 60 seconds.
 * The client respects both limits; an item that exceeds `characters` is sent alone.
 */
export const BATCH_LIMITS = {
  embedTexts: { items: 256, characters: 200_000 },
  rerank: { items: 128, characters: 200_000 },
  embedMultilingual: { items: 128, characters: 50_000 },
  rerankMultilingual: { items: 64, characters: 50_000 },
  readTexts: { items: 32, characters: 40_000 },
} satisfies Record<string, BatchLimit>

const MAX_PASSAGE_WORDS = 20_000
const MAX_OPTIONS = 16

const question = z.string()
const reader = z.enum(PAGE_READERS)
// The endpoint may run another release, so the client also rejects NaN and infinity, as `z.number()` does.
const float = z.number()
const floats = floatsSchema.refine((values) => values.every(Number.isFinite), 'Expected finite numbers')

export const encoderProtocol = {
  facts: z.object({
    device: z.enum(['cpu', 'gpu']),
    recipes: z.object({
      minilm: z.string(),
      // The previous release has no such model, and can still serve English documents.
      multilingual: z.string().default(''),
      siglip: z.string(),
      smolvlm: z.string(),
      pix2struct: z.string(),
    }),
  }),
  methods: {
    embedTexts: {
      input: z.object({ texts: createListSchema(z.string(), BATCH_LIMITS.embedTexts.items) }),
      result: z.object({ values: floats, width: z.int() }),
    },
    rerank: {
      input: z.object({ question, texts: createListSchema(z.string(), BATCH_LIMITS.rerank.items) }),
      result: floats,
    },
    embedMultilingual: {
      input: z.object({ texts: createListSchema(z.string(), BATCH_LIMITS.embedMultilingual.items) }),
      result: z.object({ values: floats, width: z.int() }),
    },
    rerankMultilingual: {
      input: z.object({ question, texts: createListSchema(z.string(), BATCH_LIMITS.rerankMultilingual.items) }),
      result: floats,
    },
    readTexts: {
      input: z.object({
        question,
        passages: createListSchema(createListSchema(z.string(), MAX_PASSAGE_WORDS), BATCH_LIMITS.readTexts.items),
      }),
      result: z.array(z.object({ starts: floats, ends: floats, none: float })),
    },
    generateAnswer: {
      input: z.object({ question, words: createListSchema(z.string(), MAX_PASSAGE_WORDS) }),
      result: z.object({
        starts: floats,
        ends: floats,
        none: float,
        unanswerable: float,
        yes: float,
        text: z.string(),
        logProbability: float,
        minLogProbability: float,
      }),
    },
    encodePage: { input: z.object({ reader, image: bytesSchema }), result: bytesSchema },
    readPage: {
      input: z.object({
        reader,
        features: bytesSchema,
        question,
        options: createListSchema(z.string(), MAX_OPTIONS).optional(),
      }),
      result: z.object({
        text: z.string(),
        logProbability: float,
        ratings: z.array(float),
        meanLogProbability: float,
        leastLogProbability: float,
      }),
    },
    embedPage: { input: z.object({ image: bytesSchema }), result: floats },
    embedPageQuestion: { input: z.object({ question }), result: floats },
    scorePage: { input: z.object({ question, image: bytesSchema }), result: float },
  },
} satisfies Protocol
