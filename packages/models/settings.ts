import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import envPaths from 'env-paths'
import { z } from 'zod'
import { headSettings } from '../core/head-settings.ts'

export const modelSettings = headSettings.extend({
  models: z
    .string()
    .default(() => join(envPaths('pinpage', { suffix: '' }).cache, 'models'))
    .describe('The directory for downloaded weights and built models.'),
  weights: z
    .string()
    .optional()
    .describe(
      "A directory with a subdirectory for each model that you supply yourself, named as the model's repository is.",
    ),
  hubEndpoint: z
    .url({ protocol: /^https?$/ })
    .default('https://huggingface.co')
    .describe('The Hugging Face hub, or a mirror of it.')
    .meta({ variable: 'HF_ENDPOINT' }),
  hubToken: z.string().trim().optional().describe('A Hugging Face access token.').meta({ variable: 'HF_TOKEN' }),
  device: z.enum(['cpu', 'cuda']).default('cpu').describe('Where the large models run.'),
  precision: z
    .enum(['int8', 'fp16', 'fp32'])
    .optional()
    .describe('Of the large models: int8 on a CPU and fp16 on a GPU, unless set.'),
  threads: z.coerce
    .number()
    .int()
    .min(1)
    .default(() => Math.min(availableParallelism(), 16))
    .describe('The cores that the large models may use: all of them, up to 16, unless set.'),
  pageCacheMb: z.coerce
    .number()
    .min(0)
    .default(256)
    .describe("Megabytes of memory for the page reader's work on recent pages."),
})

export type ModelSettings = z.infer<typeof modelSettings>
export type Precision = NonNullable<ModelSettings['precision']>
