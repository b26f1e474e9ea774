import { RAW_MAIL_PREFIX } from '../packages/bots/mail/receipt.ts'
import { createArn, getAccountId } from './access.ts'
import type { Deployment } from './settings.ts'

export type MailOutputs = { mailRecords: $util.Output<string[]>; mailActivation?: string }

const getRuleName = (): string => `${$app.name}-${$app.stage}`

/** The rule's ARN, built from its name, since the bucket and the function must allow it before it can be created. */
export function getMailRuleArn({ mailRuleSet = getRuleName() }: Deployment): $util.Output<string> {
  return createArn('ses', `receipt-rule-set/${mailRuleSet}:receipt-rule/${getRuleName()}`)
}

/** SES scans each message to the bot's address, stores it, and then invokes `trigger` with its verdicts. */
export function createMailReceiver(
  bucket: sst.aws.Bucket,
  trigger: sst.aws.Function,
  settings: Deployment,
): MailOutputs {
  const address = settings.mailFrom!
  const domain = address.split('@')[1]!.toLowerCase()
  const identity = new aws.sesv2.EmailIdentity('MailDomain', { emailIdentity: domain })
  const permission = new aws.lambda.Permission('MailFromSes', {
    action: 'lambda:InvokeFunction',
    function: trigger.name,
    principal: 'ses.amazonaws.com',
    sourceAccount: getAccountId(),
    sourceArn: getMailRuleArn(settings),
  })
  new aws.ses.ReceiptRule(
    'MailRule',
    {
      name: getRuleName(),
      ruleSetName:
        settings.mailRuleSet ?? new aws.ses.ReceiptRuleSet('MailRules', { ruleSetName: getRuleName() }).ruleSetName,
      recipients: [address],
      enabled: true,
      scanEnabled: true,
      tlsPolicy: 'Require',
      s3Actions: [{ position: 1, bucketName: bucket.name, objectKeyPrefix: RAW_MAIL_PREFIX }],
      lambdaActions: [{ position: 2, functionArn: trigger.arn, invocationType: 'Event' }],
    },
    // SES tests both actions as it creates the rule.
    { dependsOn: [permission, bucket] },
  )

  const mailRecords = $resolve({
    tokens: identity.dkimSigningAttributes.tokens,
    region: aws.getRegionOutput().region,
  }).apply(({ tokens, region }) => [
    `${domain} MX 10 inbound-smtp.${region}.amazonaws.com`,
    ...tokens.map((token) => `${token}._domainkey.${domain} CNAME ${token}.dkim.amazonses.com`),
  ])
  // A region has one active rule set. Activating this one automatically would stop any mail that the account already receives.
  const mailActivation = `aws ses set-active-receipt-rule-set --rule-set-name ${getRuleName()}`
  return { mailRecords, ...(!settings.mailRuleSet && { mailActivation }) }
}
