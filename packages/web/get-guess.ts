import type { Answer } from '../api/client/index.ts'

/** The best candidate of a `low_confidence` refusal. */
export function getGuess({ reason, alternatives }: Answer): Answer['alternatives'][number] | undefined {
  return reason === 'low_confidence' ? alternatives[0] : undefined
}
