import { sha256Hex } from '../../core/bytes.ts'
import { PinpageError } from '../../core/errors.ts'
import type { DocumentInfo } from '../../service/document-info.ts'
import type { UploadOffer, UploadRequest } from '../schemas.ts'
import { ApiError, createJsonRequest, type Transport } from './transport.ts'

export type WaitOptions = {
  password?: string
  /** Called about once a second while the document is indexed, and when it is ready. */
  onProgress?: (document: DocumentInfo) => void
  signal?: AbortSignal
}

export type UploadOptions = WaitOptions & {
  /** A `File`'s own name by default. */
  name?: string
  /** The file's SHA-256 in hex, if the caller has already computed it. */
  sha256?: string
}

/** `cached` is true if the server had already indexed the file. */
export type Uploaded = DocumentInfo & { cached: boolean }

const MAX_DIRECT_BYTES = 4_000_000

export async function upload(file: Blob | Uint8Array, options: UploadOptions, transport: Transport): Promise<Uploaded> {
  const { password, signal } = options
  // A Blob would treat the path as the file's content.
  if (typeof file === 'string') throw new PinpageError('invalid_request', "Give the file's bytes, and not its path.")
  const blob = file instanceof Blob ? file : new Blob([file as Uint8Array<ArrayBuffer>])
  const name = (options.name ?? (file as Partial<File>).name)?.slice(0, 255)
  const request: UploadRequest = { sha256: options.sha256 ?? (await hashFile(file)), size: blob.size, name, password }
  const requestUpload = (): Promise<DocumentInfo | UploadOffer> =>
    transport.json('/v1/documents', createJsonRequest(request, signal))

  async function sendFile({
    id,
    upload: { url, method, headers },
    directUploadBytes,
  }: UploadOffer): Promise<DocumentInfo> {
    if (blob.size <= Math.min(directUploadBytes, MAX_DIRECT_BYTES)) {
      const form = new FormData()
      form.set('file', blob, name || id)
      if (name) form.set('name', name)
      if (password) form.set('password', password)
      return transport.json('/v1/documents', { method: 'POST', body: form, signal })
    }
    await transport.callPresigned(url, { method, headers, body: blob, signal })
    const response = await requestUpload()
    // A second offer means that the file was rejected, and its status has the error.
    return response.status === 'awaiting_upload' ? transport.json(`/v1/documents/${id}`, { signal }) : response
  }

  const first = await requestUpload()
  const started = first.status === 'awaiting_upload' ? await sendFile(first) : first
  return { ...(await pollUntilReady(started, options, transport)), cached: first.status === 'ready' }
}

/** Throws the document's error if indexing fails. */
export async function pollUntilReady(
  start: DocumentInfo,
  { password, onProgress, signal }: WaitOptions,
  transport: Transport,
): Promise<DocumentInfo> {
  for (let document = start; ;) {
    const paused = password && document.error?.code === 'password_required'
    if (document.error && !paused) throw new ApiError(document.error)
    if (!paused) onProgress?.(document)
    if (document.status === 'ready') return document
    // The server stores no password, so the client sends it again if a locked file's indexing has paused.
    const request: UploadRequest = { sha256: document.id, size: 1, password }
    const response: DocumentInfo | UploadOffer | undefined = paused
      ? await transport.json('/v1/documents', createJsonRequest(request, signal))
      : undefined
    document =
      response && response.status !== 'awaiting_upload'
        ? response
        : await transport.json<DocumentInfo>(`/v1/documents/${document.id}?wait=1`, { signal })
  }
}

export async function hashFile(file: Blob | Uint8Array): Promise<string> {
  const bytes = file instanceof Blob ? new Uint8Array(await file.arrayBuffer()) : file
  if (crypto.subtle) return sha256Hex(bytes)
  // A page served over plain http has no Web Crypto.
  const [{ sha256 }, { bytesToHex }] = await Promise.all([
    import('@noble/hashes/sha2.js'),
    import('@noble/hashes/utils.js'),
  ])
  return bytesToHex(sha256(bytes))
}
