/** Small JSON, with no document text and no password. The handler for its `kind` parses the rest. */
export type Job = { kind: string } & Record<string, unknown>

export type Delivery = {
  /** From 1. */
  attempt: number
  /** The job isn't redelivered, so a handler that fails must report its error now. */
  isLastAttempt: boolean
}

/** If a handler throws, the job is redelivered later. */
export type JobHandler = (job: Job, delivery: Delivery) => Promise<void>
export type JobHandlers = Record<string, JobHandler>

/** Delivers each job at least once, in any order. */
export type Queue = { send(jobs: readonly Job[]): Promise<void> }
