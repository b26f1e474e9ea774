import { encodeUtf8 } from '../../packages/core/bytes.ts'

// A streaming function URL can leave the connection open for minutes if the response has no body:
// https://github.com/aws/aws-lambda-nodejs-runtime-interface-client/issues/95
// Hono's adapter writes an empty string, which sends the headers but doesn't avoid that.

const FILLER = encodeUtf8('{}')

/** Calls `fetch`, which handles `request`, so that the response always has a body. A 204 becomes a 200, and there is no 304. */
export async function fetchNonEmpty(request: Request, fetch: () => Response | Promise<Response>): Promise<Response> {
  request.headers.delete('if-none-match')
  const response = await fetch()
  const { status, body } = response
  const headers = new Headers(response.headers)
  if (body && headers.get('content-length') !== '0') {
    return new Response(body.pipeThrough(createFillerStream()), { status, headers })
  }
  headers.delete('content-length')
  if (status === 204) headers.set('content-type', 'application/json')
  return new Response(FILLER, { status: status === 204 ? 200 : status, headers })
}

/** Passes chunks through, and emits `FILLER` at the end if all of them were empty. */
function createFillerStream(): TransformStream<Uint8Array, Uint8Array> {
  let isEmpty = true
  return new TransformStream({
    transform(chunk, controller) {
      isEmpty &&= chunk.length === 0
      controller.enqueue(chunk)
    },
    flush(controller) {
      if (isEmpty) controller.enqueue(FILLER)
    },
  })
}
