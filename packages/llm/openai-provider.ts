import OpenAI from 'openai'
import { z } from 'zod'
import type { Provider, ProviderRequest } from './provider.ts'
import type { LlmSettings } from './settings.ts'

// The SDK doesn't validate a response. One of another shape has no text, which is a malformed reply.
const completionSchema = z
  .object({
    choices: z.array(
      z.object({ message: z.object({ content: z.string().nullish() }), finish_reason: z.unknown().optional() }),
    ),
    usage: z.object({ prompt_tokens: z.int(), completion_tokens: z.int() }).optional().catch(undefined),
  })
  .catch({ choices: [] })

/** The Chat Completions API. */
export function createOpenAiProvider({ llmUrl, llmModel, llmKey, llmOutputTokens }: LlmSettings): Provider {
  const headers = {
    accept: 'application/json',
    'content-type': 'application/json',
    ...(llmKey && { authorization: `Bearer ${llmKey}` }),
  }
  const client = new OpenAI({
    baseURL: llmUrl,
    apiKey: 'unused',
    maxRetries: 1,
    // OPENAI_LOG would print the pages' text.
    logLevel: 'off',
    // The SDK's headers take credentials from OPENAI_* variables, and a redirect would send the pages to another host.
    fetch: (url, init) => fetch(url, { ...init, headers, redirect: 'manual' }),
  })
  return {
    optionalParameters: {
      schema: /response_format|json_schema|structured output/i,
      temperature: /temperature/i,
      maxTokens: /max_tokens/,
    },
    getStatus: (error) => (error instanceof OpenAI.APIError ? error.status : undefined),
    async send(request, signal) {
      const { instructions, schema, omitted } = request
      const response = await client.chat.completions
        .create(
          {
            model: llmModel,
            messages: [
              { role: 'system', content: instructions },
              { role: 'user', content: formatContent(request) },
            ],
            // OpenAI's reasoning models reject the older name, and some other servers ignore the newer one.
            [omitted.has('maxTokens') ? 'max_completion_tokens' : 'max_tokens']: llmOutputTokens,
            ...(!omitted.has('temperature') && { temperature: 0 }),
            ...(!omitted.has('schema') && {
              response_format: { type: 'json_schema', json_schema: { name: 'reply', strict: true, schema } },
            }),
          },
          { signal },
        )
        .catch((error: unknown) => (error instanceof SyntaxError ? undefined : Promise.reject(error)))
      const { choices, usage } = completionSchema.parse(response)
      return {
        text: choices[0]?.message.content ?? '',
        isTruncated: choices[0]?.finish_reason === 'length',
        usage: usage && { inputTokens: usage.prompt_tokens, outputTokens: usage.completion_tokens },
      }
    },
  }
}

/** Some servers of text-only models accept only a string. */
function formatContent({ input, images }: ProviderRequest): string | OpenAI.ChatCompletionContentPart[] {
  if (images.length === 0) return input
  const imageParts = images.flatMap(({ label, jpeg }): OpenAI.ChatCompletionContentPart[] => [
    { type: 'text', text: label },
    { type: 'image_url', image_url: { url: `data:image/jpeg;base64,${jpeg.toBase64()}` } },
  ])
  return [...imageParts, { type: 'text', text: input }]
}
