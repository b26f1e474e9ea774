import { getMultipartBoundary, parseMultipart } from '@remix-run/multipart-parser'
import { attempt, maxBy } from 'es-toolkit'
import { concatBytes, encodeUtf8 } from '../core/bytes.ts'

/** `fileBytes` is the content of the field `file`, whose own size in `form` may be wrong. */
export type FileForm = { form: FormData; fileBytes?: Uint8Array }

const LARGE_BODY_BYTES = 1_000_000

/** Parses a multipart body. `formData()` makes about four copies of a file, so a large one bypasses it. */
export async function parseFileForm(request: Request): Promise<FileForm> {
  const contentType = request.headers.get('content-type')!
  const parseForm = (bytes: Uint8Array<ArrayBuffer>): Promise<FormData> =>
    new Response(bytes, { headers: { 'content-type': contentType } }).formData()
  const body = await readBody(request)
  const content = body.length > LARGE_BODY_BYTES ? findLargestPart(body, contentType) : undefined
  if (content) {
    // A placeholder shows whether the largest part is the file, and has no transfer encoding.
    const placeholder = crypto.randomUUID()
    const start = content.byteOffset - body.byteOffset
    const form = await parseForm(
      concatBytes([body.subarray(0, start), encodeUtf8(placeholder), body.subarray(start + content.length)]),
    )
    const file = form.get('file')
    if (file instanceof Blob && (await file.text()) === placeholder) return { form, fileBytes: content }
  }
  const form = await parseForm(body)
  const file = form.get('file')
  return { form, fileBytes: file instanceof Blob ? await file.bytes() : undefined }
}

/** With Content-Length, which admission has limited, the chunks go straight into one buffer. */
async function readBody(request: Request): Promise<Uint8Array<ArrayBuffer>> {
  const size = Number(request.headers.get('content-length'))
  if (!size) return request.bytes()
  const bytes = new Uint8Array(size)
  let offset = 0
  for await (const chunk of request.body ?? []) {
    bytes.set(chunk, offset)
    offset += chunk.length
  }
  return bytes.subarray(0, offset)
}

/** A view of `body`, or undefined if `body` is malformed. */
function findLargestPart(body: Uint8Array, contentType: string): Uint8Array | undefined {
  const options = { boundary: getMultipartBoundary(contentType) ?? '', maxFileSize: body.length }
  const [, parts] = attempt(() => [...parseMultipart(body, options)])
  const content = maxBy(parts ?? [], ({ size }) => size)?.content
  return content?.length === 1 && content[0]!.buffer === body.buffer ? content[0] : undefined
}
