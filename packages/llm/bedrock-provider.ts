import {
  BedrockRuntimeClient,
  type BedrockRuntimeClientConfig,
  type ContentBlock,
  ConverseCommand,
} from '@aws-sdk/client-bedrock-runtime'
import type { Provider } from './provider.ts'
import type { LlmSettings } from './settings.ts'

/** Bedrock's Converse API, which unlike its Chat Completions API serves all chat models. Few of them enforce a schema. */
export function createBedrockProvider(
  { llmBedrockModel: modelId, llmOutputTokens: maxTokens }: LlmSettings,
  config: BedrockRuntimeClientConfig = {},
): Provider {
  const client = new BedrockRuntimeClient({ maxAttempts: 2, ...config })
  return {
    optionalParameters: { system: /system message/i, temperature: /temperature/i },
    getStatus: (error) => (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode,
    async send({ instructions, input, images, omitted }, abortSignal) {
      const content: ContentBlock[] = [
        ...(omitted.has('system') ? [{ text: instructions }] : []),
        ...images.flatMap(({ label, jpeg }): ContentBlock[] => [
          { text: label },
          { image: { format: 'jpeg', source: { bytes: jpeg } } },
        ]),
        { text: input },
      ]
      const command = new ConverseCommand({
        modelId,
        system: omitted.has('system') ? undefined : [{ text: instructions }],
        messages: [{ role: 'user', content }],
        inferenceConfig: { maxTokens, temperature: omitted.has('temperature') ? undefined : 0 },
      })
      const { output, stopReason, usage } = await client.send(command, { abortSignal })
      return {
        text: output?.message?.content?.map(({ text }) => text ?? '').join('') ?? '',
        isTruncated: stopReason === 'max_tokens',
        usage: usage && { inputTokens: usage.inputTokens ?? 0, outputTokens: usage.outputTokens ?? 0 },
      }
    },
  }
}
