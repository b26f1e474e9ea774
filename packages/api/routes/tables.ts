import { Hono } from 'hono'
import { formatTablesCsv } from '../../core/tables/format-csv.ts'
import { loadTables } from '../../core/tables/load-tables.ts'
import type { Admit } from '../admission.ts'
import type { App, AppEnv } from '../context.ts'
import { runWithDeadline } from '../deadline.ts'
import { parseInput } from '../input.ts'
import { requireReadyDocument } from '../lookup.ts'
import { tablesQuerySchema } from '../schemas.ts'
import { getPassword } from './pages.ts'

export function createTableRoutes(admit: Admit): App {
  return new Hono<AppEnv>().get('/v1/documents/:id/tables', admit(), (context) => {
    const { format } = parseInput(tablesQuerySchema, context.req.query())
    return runWithDeadline(context, async (service, deadline) => {
      const document = await requireReadyDocument(context.req.param('id'), getPassword(context), service, deadline)
      const tables = await loadTables(document, service.engine, deadline.signal)
      if (format === 'json') return context.json({ tables })
      return context.body(formatTablesCsv(tables), 200, { 'content-type': 'text/csv; charset=utf-8' })
    })
  })
}
