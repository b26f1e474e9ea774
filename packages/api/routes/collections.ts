import { Hono } from 'hono'
import type { Answer } from '../../core/answer.ts'
import { askCollection } from '../../core/collections/ask-collection.ts'
import { searchCollection, searchDocuments } from '../../core/collections/search.ts'
import { PinpageError } from '../../core/errors.ts'
import { checkQuestion } from '../../core/text/question.ts'
import { addMember, removeMember } from '../../service/collection-members.ts'
import { openTenantCollection } from '../../service/collections.ts'
import type { Admit } from '../admission.ts'
import {
  collectionAskRequestSchema,
  collectionPathSchema,
  collectionSearchRequestSchema,
  documentSearchRequestSchema,
} from '../collection-schemas.ts'
import type { App, AppEnv } from '../context.ts'
import { runWithDeadline } from '../deadline.ts'
import { parseInput, readJsonBody } from '../input.ts'
import { requireDocumentInfo, requireReadyDocument } from '../lookup.ts'
import { checkQuestions } from './ask.ts'

export function createCollectionRoutes(admit: Admit): App {
  return new Hono<AppEnv>()
    .post('/v1/collections/:name/ask', admit(), async (context) => {
      const { name } = parseInput(collectionPathSchema, context.req.param())
      const { question, questions, documents, ...options } = await readJsonBody(context, collectionAskRequestSchema)
      const texts = checkQuestions({ question, questions })
      return runWithDeadline(context, async (service, deadline) => {
        const collection = await openTenantCollection({ name, documents }, service, deadline)
        const request = { ...options, collection, engine: service.engine, signal: deadline.signal }
        const answers: Answer[] = []
        for (const text of texts) {
          // Nothing is saved for a retry, so no question starts that can't be returned.
          if (answers.length > 0 && Date.now() > deadline.expiresAt) throw createTooManyQuestionsError(answers.length)
          answers.push(await askCollection({ ...request, question: text }))
        }
        return context.json(questions ? { answers } : answers[0])
      })
    })
    .post('/v1/collections/:name/search', admit(), async (context) => {
      const { name } = parseInput(collectionPathSchema, context.req.param())
      const { query, limit, documents } = await readJsonBody(context, collectionSearchRequestSchema)
      checkQuestion(query)
      return runWithDeadline(context, async (service, deadline) => {
        const collection = await openTenantCollection({ name, documents }, service, deadline)
        const { engine } = service
        return context.json({
          results: await searchCollection({ query, limit, collection, engine, signal: deadline.signal }),
        })
      })
    })
    .put('/v1/collections/:name/documents/:id', (context) => {
      const [{ name }, id] = [parseInput(collectionPathSchema, context.req.param()), context.req.param('id')]
      return runWithDeadline(context, async (service) => {
        if ((await requireDocumentInfo(id, service)).locked) {
          throw new PinpageError('invalid_request', "A locked PDF can't be in a collection.")
        }
        await addMember(name, id, service.engine)
        return context.body(null, 204)
      })
    })
    .delete('/v1/collections/:name/documents/:id', (context) => {
      const { name } = parseInput(collectionPathSchema, context.req.param())
      return runWithDeadline(context, async ({ engine }) => {
        await removeMember(name, context.req.param('id'), engine)
        return context.body(null, 204)
      })
    })
    .post('/v1/documents/:id/search', admit(), async (context) => {
      const { query, limit, password } = await readJsonBody(context, documentSearchRequestSchema)
      checkQuestion(query)
      return runWithDeadline(context, async (service, deadline) => {
        const document = await requireReadyDocument(context.req.param('id'), password, service, deadline)
        const documents = [{ ...document, file: document.manifest.name }]
        const { engine } = service
        return context.json({
          results: await searchDocuments({ documents, query, limit, engine, signal: deadline.signal }),
        })
      })
    })
}

function createTooManyQuestionsError(answeredCount: number): PinpageError {
  const message = `Only ${answeredCount} of "questions" could be answered by the deadline. Send fewer in one call.`
  return new PinpageError('too_large', message)
}
