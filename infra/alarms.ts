import type { Functions } from './functions.ts'
import type { DeployedEncoders } from './image.ts'
import type { Queues } from './queues.ts'
import type { Deployment } from './settings.ts'

type Parts = { settings: Deployment; queues: Queues; functions: Functions; encoders: DeployedEncoders }
type Metric = DeployedEncoders['failures']

/** Each alarm evaluates the last five minutes. Returns the ARN of the topic that they notify. */
export function createAlarms({ settings, queues, functions, encoders }: Parts): $util.Output<string> {
  const topic = new aws.sns.Topic('Alarms')
  if (settings.alarmEmail) {
    new aws.sns.TopicSubscription('AlarmEmail', { topic: topic.arn, protocol: 'email', endpoint: settings.alarmEmail })
  }

  function createAlarm(name: string, metric: Metric, statistic: 'Sum' | 'Maximum', threshold: number): void {
    new aws.cloudwatch.MetricAlarm(name, {
      ...metric,
      name: `${$app.name}-${$app.stage}-${name}`,
      statistic,
      threshold,
      comparisonOperator: 'GreaterThanOrEqualToThreshold',
      period: 300,
      evaluationPeriods: 1,
      treatMissingData: 'notBreaching',
      alarmActions: [topic.arn],
    })
  }

  createAlarm('dead-jobs', getQueueMetric(queues.deadJobs, 'ApproximateNumberOfMessagesVisible'), 'Maximum', 1)
  createAlarm('dead-events', getQueueMetric(queues.deadEvents, 'ApproximateNumberOfMessagesVisible'), 'Maximum', 1)
  createAlarm('jobs-waiting', getQueueMetric(queues.jobs, 'ApproximateAgeOfOldestMessage'), 'Maximum', 3600)
  createAlarm('messages-waiting', getQueueMetric(queues.messages, 'ApproximateAgeOfOldestMessage'), 'Maximum', 600)
  createAlarm('encoders-failing', encoders.failures, 'Sum', 10)
  createAlarm('api-failing', getFunctionMetric(functions.api, 'Url5xxCount'), 'Sum', 10)
  createAlarm('api-throttled', getFunctionMetric(functions.api, 'Throttles'), 'Sum', 1)
  for (const [name, lambda] of Object.entries(functions))
    createAlarm(`${name}-crashed`, getFunctionMetric(lambda, 'Errors'), 'Sum', 1)
  return topic.arn
}

function getQueueMetric({ nodes }: sst.aws.Queue, metricName: string): Metric {
  return { namespace: 'AWS/SQS', metricName, dimensions: { QueueName: nodes.queue.name } }
}

function getFunctionMetric({ name }: sst.aws.Function, metricName: string): Metric {
  return { namespace: 'AWS/Lambda', metricName, dimensions: { FunctionName: name } }
}
