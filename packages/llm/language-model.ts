import { compact, once } from 'es-toolkit'
import { getErrorMessage } from '../core/errors.ts'
import { type LanguageModel, LanguageModelError } from '../core/ports/language-model.ts'
import type { EngineSettings } from '../core/settings.ts'
import type { Provider } from './provider.ts'
import { checkLlmSettings, type LlmSettings } from './settings.ts'

const IMAGE_REJECTION = /image|multi-?modal|vision|content.*string/i
// llama-server and Ollama reject an image with 500.
const REJECTION_STATUSES = [400, 415, 422, 500]

const ADVICE_BY_STATUS: Record<number, string> = {
  400: ' PINPAGE_LLM_INPUT_TOKENS or PINPAGE_LLM_OUTPUT_TOKENS may exceed its limits.',
  401: ' Check its credentials.',
  403: ' Check its credentials.',
  404: " Check its URL and the model's name.",
  429: ' Its rate limit or quota is exceeded.',
}

/** The configured model, if any. Its SDK is loaded on first use. `bedrockConfig` is for that SDK's client. */
export function createLanguageModel(
  settings: LlmSettings & Pick<EngineSettings, 'mode'>,
  bedrockConfig?: object,
): LanguageModel | undefined {
  checkLlmSettings(settings)
  const { llmUrl, llmModel, llmBedrockModel, llmSeconds } = settings
  if (!llmUrl && !llmBedrockModel) return undefined
  const loadProvider = once(async () =>
    llmUrl
      ? (await import('./openai-provider.ts')).createOpenAiProvider(settings)
      : (await import('./bedrock-provider.ts')).createBedrockProvider(settings, bedrockConfig),
  )
  // No API reports what a model accepts, so a rejected parameter is left out of this and every later request.
  let unsupported: ReadonlySet<string> = new Set()

  return {
    id: llmUrl ? `${llmUrl} ${llmModel}` : `bedrock ${llmBedrockModel}`,
    async generate({ loadImages, ...request }, { signal } = {}) {
      const omitted = new Set(unsupported)
      const [provider, images] = await Promise.all([loadProvider(), omitted.has('images') ? [] : loadImages()])
      const timeout = AbortSignal.timeout(Math.ceil(llmSeconds * 1000))
      const combinedSignal = AbortSignal.any(compact([timeout, signal]))
      const patterns = { ...provider.optionalParameters, ...(images.length > 0 && { images: IMAGE_REJECTION }) }
      for (;;) {
        try {
          const reply = await provider.send(
            { ...request, images: omitted.has('images') ? [] : images, omitted },
            combinedSignal,
          )
          unsupported = unsupported.union(omitted)
          return reply
        } catch (error) {
          signal?.throwIfAborted()
          if (timeout.aborted) throw new LanguageModelError(`The language model timed out after ${llmSeconds} s.`)
          const isRejection = REJECTION_STATUSES.includes(provider.getStatus(error) ?? 0)
          const [rejected] =
            Object.entries(patterns).find(
              ([name, pattern]) => isRejection && !omitted.has(name) && pattern.test(getErrorMessage(error)),
            ) ?? []
          if (!rejected) throw new LanguageModelError(describeError(error, provider), { cause: error })
          omitted.add(rejected)
        }
      }
    },
  }
}

/** The server's own message is left out, since it can name accounts and keys, and a warning reaches every tenant. */
function describeError(error: unknown, provider: Provider): string {
  const status = provider.getStatus(error)
  if (status === undefined) return "The language model couldn't be reached. Check its address and credentials."
  if (status < 300) return "The language model's reply is malformed."
  return `The language model returned HTTP ${status}.${ADVICE_BY_STATUS[status] ?? ''}`
}
