// Textract's AnalyzeDocument accepts one page of up to 10 MB. A block is 400 bytes, and the response isn't paginated.
export const SYNC_LIMITS = { bytes: 10_485_760, blocks: 100_000 }

// Base64 adds a third, and the queries take the rest.
const BODY_OVERHEAD = 1.4

export type InlineLimit = { maxDocumentBytes: number; maxBodyBytes: number; message: string }

/** The limit on `Document.Bytes`, which is a direct upload. Behind Lambda, that limit is below Textract's. */
export function getInlineLimit(uploadMegabytes: number): InlineLimit {
  const maxDocumentBytes = Math.min(SYNC_LIMITS.bytes, uploadMegabytes * 1e6)
  const message =
    maxDocumentBytes < SYNC_LIMITS.bytes
      ? `Document.Bytes is over ${uploadMegabytes} MB, this server's limit for a file in a request. Use Document.S3Object.`
      : describeSyncLimit('is over 10 MB')
  return { maxDocumentBytes, maxBodyBytes: Math.ceil(maxDocumentBytes * BODY_OVERHEAD), message }
}

export function describeSyncLimit(problem: string): string {
  return `The document ${problem}, the limit for AnalyzeDocument. Use StartDocumentAnalysis.`
}
