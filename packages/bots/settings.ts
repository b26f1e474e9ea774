import { z } from 'zod'

const allowListEntry = z.string().regex(/^[^\s@*]*@?[^\s@*]+\.[^\s@*]+$/, 'Each entry is an address or a domain')

export const botSettings = z.object({
  slackSigningSecret: z
    .string()
    .optional()
    .meta({ variable: 'SLACK_SIGNING_SECRET' })
    .describe("The Slack app's signing secret. The Slack bot is on when this and the bot token are set."),
  slackBotToken: z.string().optional().meta({ variable: 'SLACK_BOT_TOKEN' }).describe("The Slack app's bot token."),
  slackApiUrl: z
    .url({ protocol: /^https?$/ })
    .default('https://slack.com/api/')
    .meta({ variable: 'SLACK_API_URL' })
    .describe("The base URL of Slack's Web API."),
  mailFrom: z.email().optional().describe("The email bot's address, from which its replies come."),
  mailAllow: z
    .preprocess(
      (list) => (typeof list === 'string' ? list.split(/[\s,;]+/).filter(Boolean) : list),
      z.array(allowListEntry.toLowerCase()),
    )
    .optional()
    .describe('The addresses and domains that the email bot answers, with commas between them. Required.'),
  mailDmarc: z
    .enum(['require', 'skip'])
    .default('require')
    .describe('Whether `pinpage mail` needs a DMARC pass from the mail server to answer.'),
})

export type BotSettings = z.infer<typeof botSettings>

export function isSlackEnabled({ slackSigningSecret, slackBotToken }: Partial<BotSettings>): boolean {
  return Boolean(slackSigningSecret && slackBotToken)
}
