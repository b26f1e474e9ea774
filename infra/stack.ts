import { createAlarms } from './alarms.ts'
import { createCdn } from './cdn.ts'
import { createCpuEncoders } from './cpu-encoders.ts'
import { createFunctions } from './functions.ts'
import { createGpuEncoders } from './gpu-encoders.ts'
import { createImage } from './image.ts'
import { createMailReceiver } from './mail.ts'
import { createQueues } from './queues.ts'
import { readDeployment } from './settings.ts'
import { allowUploadsFrom, createBucket, watchInbox } from './storage.ts'

/** Creates all resources. `sst deploy` prints the return value. */
export async function createStack(): Promise<Record<string, unknown>> {
  const settings = readDeployment(process.env, $app.stage)
  const bucket = createBucket(settings)
  const queues = createQueues()
  const encoders =
    settings.encoders === 'gpu'
      ? createGpuEncoders(await createImage('cuda', settings), settings)
      : createCpuEncoders(await createImage('cpu', settings), settings)
  const functions = createFunctions({ settings, bucket, queues, encoders })
  const url = createCdn(functions, settings)

  watchInbox(bucket, functions.inbox)
  allowUploadsFrom(bucket, url)
  const mail = functions.mail && createMailReceiver(bucket, functions.mail, settings)
  const alarms = createAlarms({ settings, queues, functions, encoders })
  return { url, store: $interpolate`s3://${bucket.name}`, ...encoders.outputs, alarms, ...mail }
}
