import { parseS3Event } from '../packages/service/s3-events.ts'
import { queue } from './wiring/queue.ts'

export function handler(event: unknown): Promise<void> {
  return queue.send(parseS3Event(event))
}
