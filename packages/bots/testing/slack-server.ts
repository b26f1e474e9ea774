import { type Exchange, startTestServer } from '../../../test/testing/loopback.ts'
import { BOT_TOKEN } from './slack-events.ts'

export type Posted = { channel: string; thread_ts: string; ts: string; text: string; blocks: string }
type Interceptor = (exchange: Exchange) => unknown

/** Slack's Web API and file host, at their wire protocol, for the current test. */
export async function startSlackServer() {
  const messages: Posted[] = []
  const images: { channel: string; thread_ts: string; title: string; png: Buffer }[] = []
  const uploads = new Map<string, Buffer>()
  const files = new Map<string, { bytes: Uint8Array; metadata: object }>()
  const channelFiles = new Map<string, object[]>()
  const interceptors = new Map<string, Interceptor[]>()
  const calls: string[] = []
  const createFileId = () => `F${crypto.randomUUID().slice(0, 8).toUpperCase()}`

  const methods: Record<string, (form: Record<string, string>) => object> = {
    'chat.postMessage'(form) {
      const ts = `1800000000.${String(messages.length + 1).padStart(6, '0')}`
      messages.push({ ...form, ts } as Posted)
      return { ts, channel: form.channel }
    },
    'chat.update'(form) {
      const message = messages.find(({ ts, channel }) => ts === form.ts && channel === form.channel)
      return message ? Object.assign(message, form) : { ok: false, error: 'message_not_found' }
    },
    'files.info': ({ file }) => ({ file: files.get(file!)?.metadata }),
    'files.list': ({ channel }) => ({ files: channelFiles.get(channel!) ?? [] }),
    'files.getUploadURLExternal'() {
      const id = createFileId()
      return { file_id: id, upload_url: `${server.url}/upload/${id}` }
    },
    'files.completeUploadExternal'({ channel_id, thread_ts, files }) {
      for (const { id, title } of JSON.parse(files!)) {
        images.push({ channel: channel_id!, thread_ts: thread_ts!, title, png: uploads.get(id)! })
      }
      return { files: JSON.parse(files!) }
    },
  }

  const server = await startTestServer(async (exchange) => {
    const { request, response, body } = exchange
    const [, area, name] = request.url!.split('/') as [string, string, string]
    const call = area === 'api' ? name : area
    const authorised = request.headers.authorization === `Bearer ${BOT_TOKEN}`
    calls.push(call)
    const intercept = interceptors.get(call)?.shift()
    if (intercept) return intercept(exchange)
    if (area === 'upload') {
      const form = await new Response(body, {
        headers: { 'content-type': request.headers['content-type']! },
      }).formData()
      uploads.set(name, Buffer.from(await (form.get('body') as File).arrayBuffer()))
      return response.end('OK')
    }
    if (area === 'download') return authorised ? response.end(files.get(name)!.bytes) : sendSignInPage(exchange)
    const method = authorised ? methods[name] : () => ({ ok: false, error: 'invalid_auth' })
    const result = method?.(Object.fromEntries(new URLSearchParams(String(body)))) ?? {
      ok: false,
      error: 'missing_scope',
    }
    return response.setHeader('content-type', 'application/json').end(JSON.stringify({ ok: true, ...result }))
  })

  return {
    apiUrl: `${server.url}/api/`,
    messages,
    images,
    calls,
    /** By channel: the files that `files.list` returns. */
    channelFiles,
    /** Returns the file's metadata as it appears in a message event. */
    addFile(name: string, bytes: Uint8Array) {
      const id = createFileId()
      const metadata = { id, name, size: bytes.length, url_private_download: `${server.url}/download/${id}` }
      files.set(id, { bytes, metadata })
      return metadata
    },
    /** Intercepts the next calls to a method, or to `download` or `upload`. */
    intercept(call: string, ...next: Interceptor[]) {
      interceptors.set(call, next)
    },
  }
}

export function sendSignInPage({ response }: Exchange) {
  response.setHeader('content-type', 'text/html; charset=utf-8').end('<!doctype html><title>Sign in</title>')
}
