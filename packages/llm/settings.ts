import { z } from 'zod'
import { PinpageError } from '../core/errors.ts'
import type { EngineSettings } from '../core/settings.ts'

/** How to call the model. What it receives, and the weight of its reply, are engine settings. */
export const llmSettings = z.object({
  llmUrl: z
    .url({ protocol: /^https?$/ })
    .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'Expected a URL without credentials; use PINPAGE_LLM_KEY')
    .optional()
    .describe('The base URL of an OpenAI-compatible server, such as http://127.0.0.1:11434/v1.'),
  llmModel: z.string().default('default').describe("The model's name on that server."),
  llmKey: z
    .string()
    .regex(/^[!-~]+$/, 'Expected printable ASCII without spaces')
    .optional()
    .describe("That server's API key."),
  llmBedrockModel: z
    .string()
    .regex(/^[a-z0-9-]+(\.[\w:-]+)+$/, 'Expected a model or inference profile id, such as us.amazon.nova-pro-v1:0')
    .optional()
    .describe('The id of a model or an inference profile on Amazon Bedrock, in place of a server.'),
  llmSeconds: z.coerce
    .number()
    .positive()
    .max(300)
    .default(60)
    .describe("The timeout for the language model's reply, including retries."),
  llmOutputTokens: z.coerce
    .number()
    .int()
    .min(1)
    .default(4096)
    .describe("The maximum length of the language model's reply, including its reasoning."),
})

export type LlmSettings = z.infer<typeof llmSettings>

/** Rejects the combinations of settings that are valid one by one. */
export function checkLlmSettings({
  llmUrl,
  llmBedrockModel,
  mode,
}: Pick<LlmSettings, 'llmUrl' | 'llmBedrockModel'> & Pick<EngineSettings, 'mode'>): void {
  if (llmUrl && llmBedrockModel) {
    throw new PinpageError('invalid_setting', 'Set PINPAGE_LLM_URL or PINPAGE_LLM_BEDROCK_MODEL, not both.')
  }
  if (mode === 'reason' && !llmUrl && !llmBedrockModel) {
    throw new PinpageError('invalid_setting', 'Mode "reason" needs PINPAGE_LLM_URL or PINPAGE_LLM_BEDROCK_MODEL.')
  }
}
