export type TokenUsage = { inputTokens: number; outputTokens: number }

export type LanguageModelRequest = {
  /** The system prompt. It contains no text of a user or a document. */
  instructions: string
  input: string
  /** Called at most once, and not at all if the model is known to reject images. */
  loadImages(): Promise<{ label: string; jpeg: Uint8Array }[]>
  /** The JSON Schema of the reply. Only some servers enforce it. */
  schema: Record<string, unknown>
}

export type LanguageModelReply = {
  text: string
  /** Whether generation stopped at the output token limit. */
  isTruncated: boolean
  /** Undefined if the server doesn't report it. */
  usage?: TokenUsage
}

export type LanguageModel = {
  /** Identifies the server and the model in the reply cache. */
  id: string
  /** Rejects with `signal.reason` if that is aborted, and otherwise only with a `LanguageModelError`. */
  generate(request: LanguageModelRequest, options?: { signal?: AbortSignal }): Promise<LanguageModelReply>
}

/** Its message becomes a warning of the answer, so it contains no text from the server. */
export class LanguageModelError extends Error {
  override readonly name = 'LanguageModelError'
}
