import { join } from 'node:path'
import envPaths from 'env-paths'
import { z } from 'zod'
import { awsSettings } from '../aws/settings.ts'
import { botSettings } from '../bots/settings.ts'
import { engineSettings, readSettings } from '../core/settings.ts'
import { documentSettings } from '../documents/settings.ts'
import { llmSettings } from '../llm/settings.ts'
import { modelSettings } from '../models/settings.ts'
import { serviceSettings } from '../service/settings.ts'

export const settingsSchema = z.object({
  store: z
    .string()
    .default(() => join(envPaths('pinpage', { suffix: '' }).data, 'store'))
    .describe('Where documents and their features are stored: a directory, or s3://bucket/prefix.'),
  ...engineSettings.shape,
  ...documentSettings.shape,
  ...modelSettings.shape,
  ...llmSettings.shape,
  ...awsSettings.shape,
  ...serviceSettings.shape,
  ...botSettings.shape,
})

export type Settings = z.infer<typeof settingsSchema>

/** Settings missing from `overrides` are read from the environment. */
export function loadSettings(overrides: Partial<Settings> = {}): Settings {
  return readSettings(settingsSchema, process.env, overrides)
}
