import { z } from 'zod'

const positive = z.coerce.number().positive()

export const serviceSettings = z.object({
  deadlineSeconds: positive.default(25).describe('The timeout of an API request.'),
  uploadMegabytes: positive.default(100).describe('The largest direct upload. A larger file takes a presigned one.'),
  requestsPerMinute: positive
    .default(3000)
    .describe("Each tenant's rate limit: for each `serve` process, or for a whole AWS deployment."),
  callsAtOnce: positive
    .int()
    .default(32)
    .describe('The uploads and questions that a server process handles concurrently.'),
  retentionDays: positive.optional().describe('Days from its upload until a document is deleted. Unset, it stays.'),
  webhookUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('The URL that is notified when a document is ready or has failed.'),
  webhookSecret: z
    .string()
    .regex(
      /^(whsec_)?(?:[A-Za-z0-9+/]{4}){8,}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/,
      'It is whsec_ and at least 24 bytes in base64',
    )
    .optional()
    .describe('Signs webhooks: whsec_ and at least 24 random bytes in base64.'),
  eventsSecret: z
    .string()
    .min(16)
    .optional()
    .describe('The bearer token of POST /v1/events/s3, which is off without it.'),
  textractBuckets: z
    .string()
    .regex(/^\s*[\w-]+=[^,\s]+(\s*,\s*[\w-]+=[^,\s]+)*\s*$/, 'It is a list such as acme=invoices,beta=shared/beta/')
    .optional()
    .describe("What Textract's S3Object may name: tenant=bucket or tenant=bucket/prefix, with commas between."),
})

export type ServiceSettings = z.infer<typeof serviceSettings>
