import type { JobHandlers } from '../core/ports/queue.ts'
import type { BotWorker } from './bot-worker.ts'

/** The job handlers of both bots. Each imports its libraries on its first job. */
export function createBotJobHandlers(worker: BotWorker): JobHandlers {
  return {
    slack: async (job, delivery) => (await import('./slack/handle-job.ts')).handleSlackJob(job, delivery, worker),
    mail: async (job, delivery) => (await import('./mail/handle-job.ts')).handleMailJob(job, delivery, worker),
  }
}
