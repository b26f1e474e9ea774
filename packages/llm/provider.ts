import type { LanguageModelReply, LanguageModelRequest } from '../core/ports/language-model.ts'

export type ProviderRequest = Omit<LanguageModelRequest, 'loadImages'> & {
  images: Awaited<ReturnType<LanguageModelRequest['loadImages']>>
  /** The `optionalParameters` to leave out. */
  omitted: ReadonlySet<string>
}

/** One API's wire format. */
export type Provider = {
  /** The parameters that some models reject, each with a pattern for the error message that they then return. */
  optionalParameters: Record<string, RegExp>
  send(request: ProviderRequest, signal: AbortSignal): Promise<LanguageModelReply>
  /** The HTTP status of an error from `send`. Undefined if there was no response. */
  getStatus(error: unknown): number | undefined
}
