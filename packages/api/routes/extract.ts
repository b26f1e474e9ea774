import { Hono } from 'hono'
import { addEvidenceSources } from '../../core/citation-sources.ts'
import { checkModeIsAvailable } from '../../core/engine.ts'
import { resolveSchema } from '../../core/extract/ready-schemas.ts'
import { answerQueries } from '../../service/answers.ts'
import type { Admit } from '../admission.ts'
import type { App, AppEnv } from '../context.ts'
import { runWithDeadline } from '../deadline.ts'
import { readJsonBody } from '../input.ts'
import { extractRequestSchema } from '../schemas.ts'
import { checkJoinCount, requireJoinedDocuments } from './ask.ts'

export function createExtractRoutes(admit: Admit): App {
  return new Hono<AppEnv>().post('/v1/documents/:id/extract', admit(), async (context) => {
    const { schema, join = [], mode, pages, password } = await readJsonBody(context, extractRequestSchema)
    checkJoinCount(join)
    resolveSchema(schema)
    checkModeIsAvailable(mode, context.var.service.engine)
    return runWithDeadline(context, async (service, deadline) => {
      const documents = await requireJoinedDocuments([context.req.param('id'), ...join], password, service, deadline)
      const [extraction] = await answerQueries(documents, [{ schema, mode, pages }], service, deadline)
      const files = documents.map(({ manifest }) => manifest)
      return context.json(addEvidenceSources(extraction!, files))
    })
  })
}
