import { z } from 'zod'
import { PinpageError } from '../../core/errors.ts'
import { checkQuestion } from '../../core/text/question.ts'
import type { BucketObject, NamedQuery } from '../../service/analysis.ts'
import { MAX_QUESTIONS } from '../../service/answers.ts'
import { TextractError } from './errors.ts'

const MAX_BLOCKS = 1000

const createUnsupportedSchema = (hint: string): z.ZodOptional<z.ZodNever> =>
  z.never(`pinpage has no such feature: ${hint}`).optional()

const s3ObjectSchema = z
  .object({
    Bucket: z.string().min(1),
    Name: z.string().min(1),
    Version: createUnsupportedSchema('it reads the latest version'),
  })
  .transform(({ Bucket, Name }): BucketObject => ({ bucket: Bucket, key: Name }))

const pagesSchema = z
  .array(z.string().regex(/^(\*|[1-9]\d*(-([1-9]\d*|\*))?)$/, 'It is a page, a range such as 1-3 or 4-*, or *'))
  .min(1)
  .max(1000)
  .refine((pages) => pages.length === 1 || !pages.includes('*'), '* must be the only item in the list')

const analysisShape = {
  FeatureTypes: z.array(z.literal('QUERIES', 'pinpage supports only the QUERIES feature type')).min(1),
  QueriesConfig: z.object({
    Queries: z
      .array(z.object({ Text: z.string(), Alias: z.string().max(200).optional(), Pages: pagesSchema.optional() }))
      .min(1)
      .max(MAX_QUESTIONS),
  }),
  AdaptersConfig: createUnsupportedSchema('leave out the adapters'),
}

export const analyzeSchema = z.object({
  Document: z
    .object({ Bytes: z.string().optional(), S3Object: s3ObjectSchema.optional() })
    .refine(({ Bytes, S3Object }) => (Bytes === undefined) !== (S3Object === undefined), 'Give Bytes or S3Object'),
  ...analysisShape,
  HumanLoopConfig: createUnsupportedSchema('route doubtful answers by their Confidence'),
})

export const startSchema = z.object({
  DocumentLocation: z.object({ S3Object: s3ObjectSchema }),
  ...analysisShape,
  ClientRequestToken: z.string().min(1).max(64).optional(),
  NotificationChannel: createUnsupportedSchema('poll GetDocumentAnalysis'),
  OutputConfig: createUnsupportedSchema('read the blocks with GetDocumentAnalysis'),
  KMSKeyId: createUnsupportedSchema("results are encrypted as the store's other objects are"),
})

export const getSchema = z.object({
  JobId: z.string(),
  MaxResults: z
    .int()
    .positive()
    .default(MAX_BLOCKS)
    .transform((maxBlocks) => Math.min(maxBlocks, MAX_BLOCKS)),
  NextToken: z
    .string()
    .regex(/^[1-9]\d{0,5}-\d{1,7}$/, "It isn't one that this server gave")
    .optional(),
})

export function parseQueries({ Queries }: z.infer<typeof analysisShape.QueriesConfig>): NamedQuery[] {
  return Queries.map(({ Text, Alias, Pages }) => {
    try {
      checkQuestion(Text)
    } catch (error) {
      throw error instanceof PinpageError ? new TextractError('InvalidParameterException', error.message) : error
    }
    // As in Textract, a query without `Pages` applies to page 1.
    const pages = Pages?.[0] === '*' ? undefined : (Pages ?? ['1']).join(',').replaceAll('*', '')
    return { question: Text, alias: Alias, pages, given: Pages }
  })
}
