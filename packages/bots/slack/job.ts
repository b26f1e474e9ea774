import { z } from 'zod'

/** Each conversation is a tenant: this prefix and its id in lower case. */
export const SLACK_TENANT_PREFIX = 'slack-'

export const slackFileSchema = z.object({
  id: z.string().regex(/^\w+$/),
  name: z.string().nullish(),
  size: z.number().optional(),
  is_external: z.boolean().optional(),
  url_private: z.string().optional(),
  url_private_download: z.string().optional(),
})

const timestampSchema = z.string().regex(/^\d+(\.\d+)?$/)

/** The part of a message event that the worker needs, under Slack's own names. */
export const slackMessageSchema = z.object({
  channel: z.string().regex(/^\w+$/),
  channel_type: z.string().optional(),
  ts: timestampSchema,
  thread_ts: timestampSchema.optional(),
  text: z.string().default(''),
  files: z.array(slackFileSchema).default([]),
})

export const fileDeletedSchema = z.object({ type: z.literal('file_deleted'), file_id: slackFileSchema.shape.id })

export type SlackFile = z.infer<typeof slackFileSchema>
export type SlackMessage = z.infer<typeof slackMessageSchema>
