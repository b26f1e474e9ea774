import { z } from 'zod'
import { botSettings } from '../packages/bots/settings.ts'
import { PinpageError } from '../packages/core/errors.ts'
import { headSettings } from '../packages/core/head-settings.ts'
import { engineSettings, getVariableName, readSettings } from '../packages/core/settings.ts'
import { documentSettings } from '../packages/documents/settings.ts'
import { checkLlmSettings, llmSettings } from '../packages/llm/settings.ts'
import { modelSettings } from '../packages/models/settings.ts'
import { serviceSettings } from '../packages/service/settings.ts'

const count = z.coerce.number().int()

const deploymentSettings = z.object({
  heads: headSettings.shape.heads,
  precision: modelSettings.shape.precision,
  pageCacheMb: modelSettings.shape.pageCacheMb,
  encoders: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['gpu', 'cpu']))
    .optional()
    .describe('Where the large models run: gpu in the production stage, and cpu in any other, unless set.'),
  gpuInstance: z.string().startsWith('ml.').default('ml.g4dn.xlarge').describe("The endpoint's instance type."),
  mostGpus: count.min(1).default(4).describe("The endpoint's maximum instance count."),
  encoderMegabytes: count.min(3008).max(10_240).default(10_240).describe("The memory of the CPU encoders' function."),
  mostWorkers: count.min(2).max(1000).default(16).describe('The maximum number of concurrent jobs from each queue.'),
  domain: z.hostname().optional().describe('A name for the service, in a Route 53 zone of the same account.'),
  alarmEmail: z.email().optional().describe('The email address that alarms notify.'),
  mailRuleSet: z
    .string()
    .optional()
    .describe('An SES rule set that exists already, to which the email bot adds its rule.'),
})

/** The product's settings that are forwarded to the functions. Machine-specific settings are not. */
const forwardedSettings = z.object({
  ...engineSettings.shape,
  ...llmSettings.omit({ llmKey: true }).shape,
  ...serviceSettings.pick({ requestsPerMinute: true, retentionDays: true, webhookUrl: true, textractBuckets: true })
    .shape,
  ...documentSettings.pick({ ocrLanguages: true, pageSeconds: true }).shape,
  ...botSettings.pick({ mailFrom: true, mailAllow: true }).shape,
})

export type Deployment = z.infer<typeof deploymentSettings> &
  z.infer<typeof forwardedSettings> & {
    encoders: 'gpu' | 'cpu'
    variables: Record<string, string>
    encoderVariables: Record<string, string>
  }

/** Validates every setting, so that an invalid one stops the deployment and not the functions. */
export function readDeployment(environment: Record<string, string | undefined>, stage: string): Deployment {
  const deployment = readSettings(deploymentSettings, environment)
  const forwarded = readSettings(forwardedSettings, environment)
  checkLlmSettings(forwarded)
  if (forwarded.mailFrom && !forwarded.mailAllow?.length) {
    throw new PinpageError('invalid_setting', 'PINPAGE_MAIL_FROM needs PINPAGE_MAIL_ALLOW, or nobody is answered.')
  }
  const encoders = deployment.encoders ?? (stage === 'production' ? 'gpu' : 'cpu')
  const { precision, pageCacheMb } = deployment
  if (encoders === 'gpu' && precision === 'int8') {
    throw new PinpageError('invalid_setting', 'PINPAGE_PRECISION must be fp16 or fp32 for GPU encoders, received int8.')
  }
  const names = Object.entries(forwardedSettings.shape).map(([name, schema]) => getVariableName(name, schema))
  return {
    ...deployment,
    ...forwarded,
    encoders,
    encoderVariables: { PINPAGE_PAGE_CACHE_MB: String(pageCacheMb) },
    variables: Object.fromEntries(names.flatMap((name) => (environment[name] ? [[name, environment[name]]] : []))),
  }
}
