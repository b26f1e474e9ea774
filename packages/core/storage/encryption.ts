import { concatBytes, encodeUtf8, sha256Hex } from '../bytes.ts'

/** Encrypts a locked PDF's derived objects. Its user and owner passwords give different keys. */
export type DocumentKey = { id: string; cryptoKey: Awaited<ReturnType<typeof crypto.subtle.importKey>> }

// OWASP's minimum for PBKDF2 with SHA-256. It costs far more per guess than the PDF's own password check.
const PBKDF2_ITERATIONS = 600_000
const IV_BYTES = 12

/** The salt is `documentId`, so a password gives a different key for each document. */
export async function deriveDocumentKey(documentId: string, password: string): Promise<DocumentKey> {
  const { subtle } = crypto
  const bits = await subtle.deriveBits(
    { name: 'PBKDF2', hash: 'SHA-256', salt: encodeUtf8(documentId), iterations: PBKDF2_ITERATIONS },
    await subtle.importKey('raw', encodeUtf8(password), 'PBKDF2', false, ['deriveBits']),
    256,
  )
  return {
    id: (await sha256Hex(new Uint8Array(bits))).slice(0, 16),
    cryptoKey: await subtle.importKey('raw', bits, 'AES-GCM', false, ['encrypt', 'decrypt']),
  }
}

/** A random IV followed by the AES-256-GCM ciphertext. Without `key`, returns `bytes`. */
export async function encryptBytes(bytes: Uint8Array, key: DocumentKey | undefined): Promise<Uint8Array> {
  if (!key) return bytes
  const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES))
  const plaintext = bytes as Uint8Array<ArrayBuffer>
  return concatBytes([
    iv,
    new Uint8Array(await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, key.cryptoKey, plaintext)),
  ])
}

/** Undefined if `bytes` is corrupt or was encrypted under another key. Without `key`, returns `bytes`. */
export async function decryptBytes(bytes: Uint8Array, key: DocumentKey | undefined): Promise<Uint8Array | undefined> {
  if (!key) return bytes
  const iv = Uint8Array.from(bytes.subarray(0, IV_BYTES))
  const ciphertext = bytes.subarray(IV_BYTES) as Uint8Array<ArrayBuffer>
  return crypto.subtle.decrypt({ name: 'AES-GCM', iv }, key.cryptoKey, ciphertext).then(
    (plaintext) => new Uint8Array(plaintext),
    () => undefined,
  )
}
