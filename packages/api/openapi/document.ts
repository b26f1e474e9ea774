import { mapValues, omit, once } from 'es-toolkit'
import { z } from 'zod'
import { answerSchema, citationSchema } from '../../core/answer.ts'
import { extractionSchema } from '../../core/extract/extraction.ts'
import { tableSchema } from '../../core/tables/table.ts'
import { HTTP_STATUS_BY_CODE } from '../../remote/http-status.ts'
import { documentInfoSchema } from '../../service/document-info.ts'
import { apiErrorSchema, uploadOfferSchema } from '../schemas.ts'
import type { Operation } from './operation.ts'
import { OPERATIONS } from './operations.ts'

export type JsonSchema = z.core.JSONSchema.JSONSchema

export const NAMED_SCHEMAS: Record<string, z.ZodType> = {
  Answer: answerSchema,
  Citation: citationSchema,
  Document: documentInfoSchema,
  Extraction: extractionSchema,
  Table: tableSchema,
  UploadOffer: uploadOfferSchema,
  Error: apiErrorSchema,
}

export const API_DESCRIPTION =
  'Ask a document a question; get the answer with its page and box, or a plain "not found". ' +
  'Calls carry `Authorization: Bearer KEY`, except on a loopback server that has never had a key. ' +
  '`POST /mcp` speaks the Model Context Protocol. ' +
  "`POST /textract` speaks Amazon Textract's protocol, which its SDKs describe."

/** Generated from the schemas that validate requests. */
export const getOpenApiDocument = once(() => ({
  openapi: '3.1.0',
  info: { title: 'pinpage', version: '1', description: API_DESCRIPTION, license: { name: 'MIT', identifier: 'MIT' } },
  paths: mapValues(
    Object.groupBy(OPERATIONS, ({ path }) => path),
    (operations = []) =>
      Object.fromEntries(operations.map((operation) => [operation.method, describeOperation(operation)])),
  ),
  components: {
    schemas: mapValues(NAMED_SCHEMAS, (schema) => toJsonSchema(schema, schema)),
    securitySchemes: { key: { type: 'http', scheme: 'bearer' }, events: { type: 'http', scheme: 'bearer' } },
  },
}))

/** Nested named schemas become references, except for `defining`. */
export function toJsonSchema(schema: z.ZodType, defining?: z.ZodType): JsonSchema {
  const converted = z.toJSONSchema(schema, {
    io: 'input',
    override({ zodSchema, jsonSchema }) {
      const name = Object.keys(NAMED_SCHEMAS).find((name) => NAMED_SCHEMAS[name] === (zodSchema as unknown))
      delete jsonSchema.contentEncoding
      if (!name || NAMED_SCHEMAS[name] === defining) return
      for (const key of Object.keys(jsonSchema)) delete jsonSchema[key]
      jsonSchema.$ref = `#/components/schemas/${name}`
    },
  })
  return omit(converted, ['$schema', '~standard'])
}

function describeOperation({
  id,
  summary,
  description,
  security,
  parameters = {},
  body,
  responses,
}: Operation): object {
  const toContent = (content: Record<string, z.ZodType>): object =>
    mapValues(content, (schema) => ({ schema: toJsonSchema(schema) }))
  const statuses = Object.groupBy(Object.entries(HTTP_STATUS_BY_CODE), ([, status]) => status)
  const errors = mapValues(statuses, (codes = []) => ({
    description: codes.map(([code]) => `\`${code}\``).join(', '),
    content: toContent({ 'application/json': apiErrorSchema }),
  }))
  return {
    operationId: id,
    summary,
    description,
    security: security === 'none' ? [] : [{ [security ?? 'key']: [] }],
    parameters: Object.entries(parameters).flatMap(([location, schema]) => {
      const { properties = {}, required = [] } = toJsonSchema(schema)
      return Object.entries(properties).map(([name, schema]) => ({
        name,
        in: location,
        required: required.includes(name),
        schema,
      }))
    }),
    requestBody: body && { required: true, content: toContent(body) },
    responses: {
      ...mapValues(responses, ({ description, content }) => ({ description, content: content && toContent(content) })),
      ...(security !== 'none' && errors),
    },
  }
}
