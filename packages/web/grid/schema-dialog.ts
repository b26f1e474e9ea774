import { attempt } from 'es-toolkit'
import type { SchemaInput } from '../../api/client/index.ts'
import { decodeSchemaFile, SCHEMA_LIMITS } from '../../api/client/records.ts'
import { showDialog } from '../dialogs.ts'
import { createElement } from '../dom.ts'
import { getErrorMessage } from '../errors.ts'

/** Resolves to a valid schema, pasted or read from a file, or to undefined if cancelled. */
export async function promptSchema(current?: SchemaInput): Promise<SchemaInput | undefined> {
  const textarea = createElement('textarea', { rows: 8, required: true, spellcheck: false })
  const fileInput = createElement('input', { type: 'file', accept: '.json,application/json' })
  const message = createElement('p', { className: 'error', role: 'alert' })
  let schema: SchemaInput | undefined

  function parseSchemaBytes(bytes: Uint8Array, name: string): void {
    const [error, parsed] = attempt(() => decodeSchemaFile(bytes, name))
    schema = parsed ?? undefined
    message.textContent = error ? getErrorMessage(error) : ''
    // An invalid control prevents the dialog's form from being submitted.
    textarea.setCustomValidity(message.textContent)
  }

  textarea.oninput = () => parseSchemaBytes(new TextEncoder().encode(textarea.value), 'The schema')
  fileInput.onchange = async () => {
    const [file] = fileInput.files!
    if (!file) return
    // One byte over the limit is enough for the rejection.
    parseSchemaBytes(new Uint8Array(await file.slice(0, SCHEMA_LIMITS.bytes + 1).arrayBuffer()), file.name)
    textarea.value = schema ? JSON.stringify(schema, null, 2) : ''
  }
  schema = current
  textarea.value = current ? JSON.stringify(current, null, 2) : ''

  const isAccepted = await showDialog(
    { title: 'Custom schema', text: 'Each property of a JSON Schema becomes a column.', action: 'Use this schema' },
    createElement('label', { className: 'field' }, 'Paste a JSON Schema', textarea),
    createElement('label', { className: 'field' }, 'Or choose a file', fileInput),
    message,
  )
  return isAccepted ? schema : undefined
}
