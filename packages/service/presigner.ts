export type PresignOptions = {
  /** In the store, without the store's own prefix. */
  key: string
  size: number
  /** In hex. */
  sha256: string
  expiresInSeconds: number
  /** The SHA-256 of the caller's API key, if it has one. */
  keyHash?: string
}

/** Returns a URL that accepts a PUT of exactly these bytes with the returned headers, without an API key. */
export type Presigner = (terms: PresignOptions) => Promise<{ url: string; headers: Record<string, string> }>
