export function encodeUtf8(text: string): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(text)
}

export function encodeJson(value: unknown): Uint8Array<ArrayBuffer> {
  return encodeUtf8(JSON.stringify(value))
}

export function decodeJson(bytes: Uint8Array): unknown {
  return JSON.parse(new TextDecoder().decode(bytes))
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const result = new Uint8Array(parts.reduce((length, part) => length + part.length, 0))
  let offset = 0
  for (const part of parts) {
    result.set(part, offset)
    offset += part.length
  }
  return result
}

const HASH_CHUNK_BYTES = 8_000_000

/** Web Crypto copies its whole input, so on Node a large one is hashed in chunks, between turns of the event loop. */
export async function sha256(bytes: Uint8Array): Promise<Uint8Array> {
  const hash = bytes.length > HASH_CHUNK_BYTES && globalThis.process?.getBuiltinModule?.('crypto').createHash('sha256')
  if (!hash) return new Uint8Array(await crypto.subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>))
  for (let offset = 0; offset < bytes.length; offset += HASH_CHUNK_BYTES) {
    hash.update(bytes.subarray(offset, offset + HASH_CHUNK_BYTES))
    await new Promise((resolve) => setTimeout(resolve))
  }
  return new Uint8Array(hash.digest())
}

export async function sha256Hex(content: Uint8Array | string): Promise<string> {
  const digest = await sha256(typeof content === 'string' ? encodeUtf8(content) : content)
  // The oldest supported browsers have no Uint8Array.prototype.toHex.
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('')
}
