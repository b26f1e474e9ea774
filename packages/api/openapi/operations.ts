import { z } from 'zod'
import { answerSchema } from '../../core/answer.ts'
import { extractionSchema } from '../../core/extract/extraction.ts'
import { pageTextSchema } from '../../core/page-text/page-text.ts'
import { documentIdSchema } from '../../core/storage/keys.ts'
import { documentInfoSchema } from '../../service/document-info.ts'
import {
  answersSchema,
  askFormSchema,
  askRequestSchema,
  documentListSchema,
  extractRequestSchema,
  imageQuerySchema,
  listQuerySchema,
  PASSWORD_HEADER,
  statusQuerySchema,
  tableListSchema,
  tablesQuerySchema,
  uploadFormSchema,
  uploadOfferSchema,
  uploadRequestSchema,
} from '../schemas.ts'
import { COLLECTION_OPERATIONS } from './collection-operations.ts'
import { json, type Operation } from './operation.ts'

const binary = z.file()
const byId = z.object({ id: documentIdSchema })
const byPage = byId.extend({ page: z.int().min(1).max(999_999_999).describe('Counted from 1.') })
const passwordHeader = z.object({
  [PASSWORD_HEADER]: z.string().optional().describe('For a locked PDF, percent-encoded.'),
})
const indexing = { description: 'It is being indexed.', content: json(documentInfoSchema) }

export const OPERATIONS: Operation[] = [
  {
    id: 'askFile',
    method: 'post',
    path: '/v1/ask',
    summary: 'Upload a file and ask it one question or several',
    description: 'The file is kept, so the `document` of the answer takes further questions.',
    body: { 'multipart/form-data': askFormSchema },
    responses: {
      200: {
        description: 'An answer for `question`, or `answers` for `questions`.',
        content: json(z.union([answerSchema, answersSchema])),
      },
      202: { ...indexing, description: 'Indexing is still running at the deadline. Ask again by its id.' },
    },
  },
  {
    id: 'addDocument',
    method: 'post',
    path: '/v1/documents',
    summary: 'Add a document',
    description:
      'Send the file as multipart, or its hash and size as JSON. A known hash needs no upload. ' +
      'For any other, PUT the bytes to `upload.url`, and then send the same JSON again.',
    body: { 'multipart/form-data': uploadFormSchema, ...json(uploadRequestSchema) },
    responses: {
      200: {
        description: 'It is already indexed, or here is where to upload it.',
        content: json(z.union([documentInfoSchema, uploadOfferSchema])),
      },
      202: indexing,
    },
  },
  {
    id: 'listDocuments',
    method: 'get',
    path: '/v1/documents',
    summary: 'List documents, in order of id',
    parameters: { query: listQuerySchema },
    responses: { 200: { description: 'One page of the list.', content: json(documentListSchema) } },
  },
  {
    id: 'getDocument',
    method: 'get',
    path: '/v1/documents/{id}',
    summary: "Get a document's status",
    parameters: { path: byId, query: statusQuerySchema },
    responses: { 200: { description: 'Its status, progress and warnings.', content: json(documentInfoSchema) } },
  },
  {
    id: 'deleteDocument',
    method: 'delete',
    path: '/v1/documents/{id}',
    summary: 'Delete a document and everything derived from it',
    parameters: { path: byId },
    responses: { 204: { description: 'The document is deleted.' } },
  },
  {
    id: 'askDocument',
    method: 'post',
    path: '/v1/documents/{id}/ask',
    summary: 'Ask a document one question or several',
    description: 'While the document is being indexed the call waits, and at the deadline it gets `not_ready`.',
    parameters: { path: byId },
    body: json(askRequestSchema),
    responses: {
      200: {
        description: 'An answer for `question`, or `answers` for `questions`.',
        content: json(z.union([answerSchema, answersSchema])),
      },
    },
  },
  {
    id: 'extractRecord',
    method: 'post',
    path: '/v1/documents/{id}/extract',
    summary: 'Extract a record, as a JSON Schema describes it',
    description: 'At the deadline the call gets `timeout` and the work continues. The same call then collects it.',
    parameters: { path: byId },
    body: json(extractRequestSchema),
    responses: { 200: { description: 'The record, with evidence for each value.', content: json(extractionSchema) } },
  },
  {
    id: 'getPageImage',
    method: 'get',
    path: '/v1/documents/{id}/pages/{page}',
    summary: 'Get a page as an image',
    parameters: {
      path: byPage,
      query: imageQuerySchema,
      header: passwordHeader,
    },
    responses: {
      200: { description: 'The page as displayed.', content: { 'image/jpeg': binary, 'image/png': binary } },
    },
  },
  {
    id: 'getPageText',
    method: 'get',
    path: '/v1/documents/{id}/pages/{page}/text',
    summary: "Get a page's text, with the box of each word",
    parameters: { path: byPage, header: passwordHeader },
    responses: { 200: { description: 'The text and words, in reading order.', content: json(pageTextSchema) } },
  },
  {
    id: 'getTables',
    method: 'get',
    path: '/v1/documents/{id}/tables',
    summary: "Get a document's tables",
    description: 'The tables are computed on the first call, and stored. In CSV, an empty line separates them.',
    parameters: { path: byId, query: tablesQuerySchema, header: passwordHeader },
    responses: {
      200: { description: 'The tables, in page order.', content: { ...json(tableListSchema), 'text/csv': z.string() } },
    },
  },
  ...COLLECTION_OPERATIONS,
  {
    id: 'sendS3Events',
    method: 'post',
    path: '/v1/events/s3',
    summary: 'Report new objects in the inbox',
    description: "For a store that sends webhooks, such as MinIO. The bearer token is the server's events secret.",
    security: 'events',
    body: json(z.looseObject({}).describe("An S3 event, with its `Records`. Those that don't apply are skipped.")),
    responses: { 200: { description: 'The number of jobs queued.', content: json(z.object({ queued: z.int() })) } },
  },
  {
    id: 'getHealth',
    method: 'get',
    path: '/health',
    summary: 'Check that the server is up',
    security: 'none',
    responses: { 200: { description: 'The server is up.', content: json(z.object({ status: z.literal('ok') })) } },
  },
]
