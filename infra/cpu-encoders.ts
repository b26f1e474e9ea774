import { allowInvoke, createRole } from './access.ts'
import type { DeployedEncoders, EncoderImage } from './image.ts'
import type { Deployment } from './settings.ts'

/** The encoders in a function, which costs nothing while idle. Lambda allocates vCPUs in proportion to memory. */
export function createCpuEncoders(
  image: EncoderImage,
  { encoderMegabytes, encoderVariables }: Deployment,
): DeployedEncoders {
  const logs = new aws.cloudwatch.LogGroup('EncodersLogs', { retentionInDays: 30 })
  const role = createRole('EncodersRole', 'lambda.amazonaws.com', [
    { actions: ['logs:CreateLogStream', 'logs:PutLogEvents'], resources: [$interpolate`${logs.arn}:*`] },
  ])
  const encoders = new aws.lambda.Function('Encoders', {
    packageType: 'Image',
    imageUri: image.uri,
    role: role.arn,
    memorySize: encoderMegabytes,
    timeout: 240,
    environment: { variables: encoderVariables },
    loggingConfig: { logFormat: 'Text', logGroup: logs.name },
  })
  return {
    variables: { PINPAGE_ENCODERS_FUNCTION: encoders.name },
    outputs: { encodersFunction: encoders.name },
    permission: allowInvoke(encoders),
    failures: { namespace: 'AWS/Lambda', metricName: 'Errors', dimensions: { FunctionName: encoders.name } },
  }
}
