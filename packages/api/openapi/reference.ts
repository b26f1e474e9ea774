import { html, raw } from 'hono/html'
import { encodeBase64 } from 'hono/utils/encode'
import type { z } from 'zod'
import { encodeUtf8, sha256 } from '../../core/bytes.ts'
import { API_DESCRIPTION, type JsonSchema, NAMED_SCHEMAS, toJsonSchema } from './document.ts'
import type { Operation } from './operation.ts'
import { OPERATIONS } from './operations.ts'

type Markup = ReturnType<typeof html>

const STYLE = `
:root { color-scheme: light dark; --rule: #8884; --accent: light-dark(#1d4ed8, #93b4ff) }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 56rem; margin: 0 auto; padding: 1rem 1.25rem 4rem }
a, h3 b { color: var(--accent) }
h3 { border-top: 1px solid var(--rule); margin-top: 2.5rem; padding-top: 1.5rem; overflow-wrap: anywhere }
h4 { margin: 1.25rem 0 .25rem }
code { font: .9em ui-monospace, monospace }
table { border-collapse: collapse; width: 100%; font-size: .95rem }
td { border-top: 1px solid var(--rule); padding: .35rem .75rem .35rem 0; vertical-align: top; overflow-wrap: anywhere }
td:not(:last-child) { width: 26% }
small { opacity: .75 }`

/** The OpenAPI document as HTML, with no script and no external resource. */
export async function renderReferencePage(): Promise<Response> {
  const page = await html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
      <title>pinpage API</title>
      <style>${raw(STYLE)}</style>
      <h1>pinpage API</h1>
      <p>${renderText(API_DESCRIPTION)} The same reference for tools is <a href="/openapi.json">openapi.json</a>.</p>
      <ul>${OPERATIONS.map(({ id, summary }) => html`<li><a href="#${id}">${summary}</a></li>`)}</ul>
      <h2>Calls</h2>
      ${OPERATIONS.map(renderOperation)}
      <h2>Objects</h2>
      ${Object.entries(NAMED_SCHEMAS).map(([name, schema]) => html`<h3 id="${name}">${name}</h3>${renderTable(toJsonSchema(schema, schema))}`)}
    </html>`
  const styleHash = encodeBase64((await sha256(encodeUtf8(STYLE))).buffer)
  const policy = `default-src 'none'; style-src 'sha256-${styleHash}'; frame-ancestors 'none'`
  return new Response(String(page), {
    headers: { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': policy },
  })
}

function renderOperation({
  id,
  method,
  path,
  summary,
  description = '',
  parameters = {},
  body = {},
  responses,
}: Operation): Markup {
  const renderContent = (content: Record<string, z.ZodType> = {}): Markup[] =>
    Object.entries(content).map(
      ([type, schema]) => html`<p><code>${type}</code> ${renderType(toJsonSchema(schema))}</p>`,
    )
  return html`<h3 id="${id}"><code><b>${method.toUpperCase()}</b> ${path}</code></h3>
    <p>${summary}. ${renderText(description)}</p>
    ${Object.entries(parameters).map(([location, schema]) => html`<h4>In the ${location}</h4>${renderTable(toJsonSchema(schema))}`)}
    ${Object.entries(body).map(([type, schema]) => html`<h4>Body as <code>${type}</code></h4>${renderTable(toJsonSchema(schema))}`)}
    <h4>Responses</h4>
    <table>
      ${Object.entries(responses).map(([status, response]) => html`<tr><td>${status}</td><td>${renderText(response.description)}${renderContent(response.content)}</td></tr>`)}
      <tr><td>4xx, 5xx</td><td><a href="#Error">Error</a></td></tr>
    </table>`
}

function renderTable(schema: JsonSchema): Markup {
  const rows = Object.entries(schema.properties ?? {}).map(([name, field]) => {
    const { description = '', default: fallback } = field as JsonSchema
    return html`<tr>
      <td><code>${name}</code>${schema.required?.includes(name) ? '' : html` <small>optional</small>`}</td>
      <td>${renderType(field as JsonSchema)}</td>
      <td>${renderText(description)} ${fallback === undefined ? '' : `Default: ${fallback}.`}</td>
    </tr>`
  })
  return rows.length > 0 ? html`<table>${rows}</table>` : html`<p>${renderText(schema.description ?? '')}</p>`
}

function renderType(schema: JsonSchema): Markup {
  const name = schema.$ref?.split('/').at(-1)
  if (name) return html`<a href="#${name}">${name}</a>`
  const choices = schema.anyOf ?? schema.oneOf
  if (choices) return joinMarkup(choices.map(renderType), ' or ')
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const])
  if (values)
    return joinMarkup(
      values.map((value) => html`<code>${value}</code>`),
      ', ',
    )
  if (schema.items) return html`list of ${renderType(schema.items as JsonSchema)}`
  const fields = Object.entries(schema.properties ?? {}).map(
    ([key, field]) => html`<code>${key}</code>: ${renderType(field as JsonSchema)}`,
  )
  if (fields.length > 0) return html`{${joinMarkup(fields, ', ')}}`
  return html`${schema.format === 'binary' ? 'file' : [schema.type].flat().join(' or ')}`
}

function joinMarkup(parts: Markup[], separator: string): Markup {
  return html`${parts.map((part, index) => html`${index > 0 ? separator : ''}${part}`)}`
}

/** Renders the text between backticks as code. */
function renderText(text: string): Markup {
  return html`${text.split('`').map((part, index) => (index % 2 ? html`<code>${part}</code>` : part))}`
}
