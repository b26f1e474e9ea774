import { z } from 'zod'
import { answerSchema } from '../../core/answer.ts'
import { documentIdSchema } from '../../core/storage/keys.ts'
import {
  collectionAskRequestSchema,
  collectionPathSchema,
  collectionSearchRequestSchema,
  documentSearchRequestSchema,
  searchResultsSchema,
} from '../collection-schemas.ts'
import { answersSchema } from '../schemas.ts'
import { json, type Operation } from './operation.ts'

const memberPath = collectionPathSchema.extend({ id: documentIdSchema })
const passages = { description: 'The best passages.', content: json(searchResultsSchema) }

export const COLLECTION_OPERATIONS: Operation[] = [
  {
    id: 'searchDocument',
    method: 'post',
    path: '/v1/documents/{id}/search',
    summary: "Search a document's passages",
    parameters: { path: z.object({ id: documentIdSchema }) },
    body: json(documentSearchRequestSchema),
    responses: { 200: passages },
  },
  {
    id: 'askCollection',
    method: 'post',
    path: '/v1/collections/{name}/ask',
    summary: 'Ask a collection one question or several',
    description: "A tenant's first call builds its index, and at the deadline it gets `timeout` or `not_ready`.",
    parameters: { path: collectionPathSchema },
    body: json(collectionAskRequestSchema),
    responses: {
      200: {
        description: 'An answer for `question`, or `answers` for `questions`.',
        content: json(z.union([answerSchema, answersSchema])),
      },
    },
  },
  {
    id: 'searchCollection',
    method: 'post',
    path: '/v1/collections/{name}/search',
    summary: "Search a collection's passages",
    parameters: { path: collectionPathSchema },
    body: json(collectionSearchRequestSchema),
    responses: { 200: passages },
  },
  {
    id: 'addToCollection',
    method: 'put',
    path: '/v1/collections/{name}/documents/{id}',
    summary: 'Add a document to a collection',
    description: 'A collection exists while it has a document.',
    parameters: { path: memberPath },
    responses: { 204: { description: 'The document is in the collection.' } },
  },
  {
    id: 'removeFromCollection',
    method: 'delete',
    path: '/v1/collections/{name}/documents/{id}',
    summary: 'Remove a document from a collection, without deleting it',
    parameters: { path: memberPath },
    responses: { 204: { description: 'The document is not in the collection.' } },
  },
]
