import { Hono } from 'hono'
import pLimit from 'p-limit'
import { addCitationSources } from '../../core/citation-sources.ts'
import { checkModeIsAvailable } from '../../core/engine.ts'
import { PinpageError } from '../../core/errors.ts'
import type { IndexedDocument } from '../../core/indexing/index-document.ts'
import { checkQuestion } from '../../core/text/question.ts'
import { answerQueries, checkQuestionCount } from '../../service/answers.ts'
import { addFileAndWait } from '../../service/documents.ts'
import type { Service } from '../../service/service.ts'
import type { Deadline } from '../../service/waiting.ts'
import type { Admit } from '../admission.ts'
import type { App, AppEnv } from '../context.ts'
import { runWithDeadline } from '../deadline.ts'
import { getUploadRule, readFileForm, readJsonBody } from '../input.ts'
import { requireDocumentInfo, requireReadyDocument } from '../lookup.ts'
import { askFormSchema, askRequestSchema, MAX_JOINED_DOCUMENTS } from '../schemas.ts'
import { createDocumentResponse } from './documents.ts'

const DOCUMENT_CONCURRENCY = 8

export function createAskRoutes({ settings }: Service, admit: Admit): App {
  return new Hono<AppEnv>()
    .post('/v1/ask', admit(getUploadRule(settings)), async (context) => {
      const { bytes, name, password, question, questions, mode, pages } = await readFileForm(context, askFormSchema)
      const queries = checkQuestions({ question, questions }).map((text) => ({ question: text, mode, pages }))
      return runWithDeadline(context, async (service, deadline) => {
        checkModeIsAvailable(mode, service.engine)
        const { id, document } = await addFileAndWait(bytes, { name, password }, service, deadline)
        if (!document) return createDocumentResponse(await requireDocumentInfo(id, service), context)
        const answers = await answerQueries([document], queries, service, deadline)
        return context.json(questions ? { answers } : answers[0])
      })
    })
    .post('/v1/documents/:id/ask', admit(), async (context) => {
      const {
        question,
        questions,
        join = [],
        mode,
        pages,
        history,
        password,
      } = await readJsonBody(context, askRequestSchema)
      checkJoinCount(join)
      const queries = checkQuestions({ question, questions }).map((text) => ({ question: text, mode, pages, history }))
      return runWithDeadline(context, async (service, deadline) => {
        const documents = await requireJoinedDocuments([context.req.param('id'), ...join], password, service, deadline)
        const files = documents.map(({ manifest }) => manifest)
        const answers = (await answerQueries(documents, queries, service, deadline)).map((answer) =>
          addCitationSources(answer, files),
        )
        return context.json(questions ? { answers } : answers[0])
      })
    })
}

export function checkQuestions({ question, questions }: { question?: string; questions?: string[] }): string[] {
  if ((question === undefined) === (questions === undefined)) {
    const prefix = question === undefined ? '"question" is missing. ' : ''
    throw new PinpageError('invalid_request', `${prefix}Send either "question" or "questions".`)
  }
  checkQuestionCount(questions?.length ?? 1)
  return (questions ?? [question!]).map(checkQuestion)
}

export function checkJoinCount(join: readonly string[]): void {
  if (join.length <= MAX_JOINED_DOCUMENTS) return
  throw new PinpageError('too_large', `"join" has ${join.length} documents, and the limit is ${MAX_JOINED_DOCUMENTS}.`)
}

export function requireJoinedDocuments(
  ids: readonly string[],
  password: string | undefined,
  service: Service,
  deadline: Deadline,
): Promise<IndexedDocument[]> {
  return pLimit(DOCUMENT_CONCURRENCY).map(ids, (id) => requireReadyDocument(id, password, service, deadline))
}
