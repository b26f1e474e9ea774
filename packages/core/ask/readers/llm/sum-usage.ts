import { compact, sumBy } from 'es-toolkit'
import type { Answer } from '../../../answer.ts'

/** The total usage of several questions, as an object to spread. It is empty if none has a `usage`. */
export function sumUsage(results: readonly Pick<Answer, 'usage'>[]): Pick<Answer, 'usage'> {
  const usages = compact(results.map(({ usage }) => usage))
  if (usages.length === 0) return {}
  return {
    usage: {
      inputTokens: sumBy(usages, ({ inputTokens }) => inputTokens),
      outputTokens: sumBy(usages, ({ outputTokens }) => outputTokens),
      cached: usages.every(({ cached }) => cached),
    },
  }
}
