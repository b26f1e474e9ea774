import { MAX_DELIVERIES } from '../packages/aws/deliveries.ts'

export type Queues = {
  jobs: sst.aws.Queue
  /** The bots' jobs, which a person is waiting for, so they don't queue behind a full inbox. */
  messages: sst.aws.Queue
  deadJobs: sst.aws.Queue
  /** Events from S3 and SES that their function couldn't turn into jobs. */
  deadEvents: sst.aws.Queue
}

const MAX_RETENTION_SECONDS = 14 * 24 * 60 * 60

export function createQueues(): Queues {
  const transform = { queue: { messageRetentionSeconds: MAX_RETENTION_SECONDS, sqsManagedSseEnabled: true } }
  const deadJobs = new sst.aws.Queue('DeadJobs', { transform })
  const createWorkQueue = (name: string): sst.aws.Queue =>
    new sst.aws.Queue(name, {
      // Lambda requires it to exceed the worker's timeout. The worker shortens it for each job.
      visibilityTimeout: '16 minutes',
      dlq: { queue: deadJobs.arn, retry: MAX_DELIVERIES },
      transform,
    })
  const jobs = createWorkQueue('Jobs')
  scheduleDailySweep(jobs)
  return {
    jobs,
    messages: createWorkQueue('Messages'),
    deadJobs,
    deadEvents: new sst.aws.Queue('DeadEvents', { transform }),
  }
}

function scheduleDailySweep(jobs: sst.aws.Queue): void {
  const rule = new aws.cloudwatch.EventRule('Sweep', { scheduleExpression: 'rate(1 day)' })
  new aws.cloudwatch.EventTarget('Sweep', { rule: rule.name, arn: jobs.arn, input: JSON.stringify({ kind: 'sweep' }) })
  const { json } = aws.iam.getPolicyDocumentOutput({
    statements: [
      {
        actions: ['sqs:SendMessage'],
        resources: [jobs.arn],
        principals: [{ type: 'Service', identifiers: ['events.amazonaws.com'] }],
        conditions: [{ test: 'ArnEquals', variable: 'aws:SourceArn', values: [rule.arn] }],
      },
    ],
  })
  new aws.sqs.QueuePolicy('JobsFromSweep', { queueUrl: jobs.url, policy: json })
}
