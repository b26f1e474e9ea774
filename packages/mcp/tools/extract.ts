import { mapValues } from 'es-toolkit'
import { z } from 'zod'
import { modeSchema } from '../../core/answer.ts'
import { type Extraction, extractionSchema, schemaInputSchema } from '../../core/extract/extraction.ts'
import { resolveSchema } from '../../core/extract/ready-schemas.ts'
import { MAX_RESULT_CHARACTERS, measureJson } from '../result-size.ts'
import { defineTool, PARAMETERS } from '../tool.ts'

export const extractTool = defineTool({
  name: 'extract',
  title: 'Extract a record',
  description:
    "Fills a JSON Schema from one document. Each property's name and `description` say what to extract. " +
    'It supports strings, numbers, booleans, dates, objects and arrays. Check the values in `needsReview` with `read`.',
  inputSchema: z.strictObject({
    document: PARAMETERS.document,
    schema: schemaInputSchema,
    pages: PARAMETERS.pages,
    mode: modeSchema.exclude(['paper']).optional().describe("Which models run. The server's setting by default."),
    password: PARAMETERS.password,
  }),
  outputSchema: extractionSchema,
  async run({ document: reference, password, ...query }, provider) {
    resolveSchema(query.schema)
    const document = await provider.openDocument(reference, password)
    return { output: truncateEvidence(await provider.extractRecord(document, query)) }
  },
})

/** Drops the citations, and then all evidence, until the result fits. `data` is never truncated. */
export function truncateEvidence(extraction: Extraction): Extraction {
  const replaceEvidence = (evidence: Extraction['evidence'], omitted: string): Extraction => ({
    ...extraction,
    evidence,
    warnings: [...extraction.warnings, `The result is too large to include ${omitted}. Request fewer pages.`],
  })
  const confidences = mapValues(extraction.evidence, ({ confidence }) => ({ confidence, citations: [] }))
  const candidates = [extraction, replaceEvidence(confidences, 'citations')]
  return candidates.find((result) => measureJson(result) <= MAX_RESULT_CHARACTERS) ?? replaceEvidence({}, 'evidence')
}
