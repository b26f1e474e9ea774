/** After this many deliveries, SQS moves a job to the dead-letter queue. */
export const MAX_DELIVERIES = 8

/** At least the duration of a lease, so that a job that found its lease held is not redelivered before that expires. */
export function getRedeliveryDelaySeconds(attempt: number): number {
  return Math.min(35 * 2 ** (attempt - 1), 900)
}
