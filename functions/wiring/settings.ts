import { z } from 'zod'
import { awsSettings } from '../../packages/aws/settings.ts'
import { engineSettings } from '../../packages/core/settings.ts'
import { llmSettings } from '../../packages/llm/settings.ts'
import { serviceSettings } from '../../packages/service/settings.ts'

export type Environment = Record<string, string | undefined>

export const queueSettings = z.object({ queue: z.url().describe('The URL of the SQS job queue.') })

/** The settings of the API and the worker. */
export const cloudSettings = z.object({
  store: z.string().describe('The store, as s3://bucket/prefix.'),
  encodersFunction: z.string().optional().describe('The function that runs the large models, where no endpoint does.'),
  searchFunction: z.string().describe('The function that holds the collection index.'),
  ...queueSettings.shape,
  ...awsSettings.shape,
  ...engineSettings.shape,
  ...llmSettings.shape,
  ...serviceSettings.shape,
})

export type CloudSettings = z.infer<typeof cloudSettings>
