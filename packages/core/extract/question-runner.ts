import { uniq } from 'es-toolkit'
import { type AskReadersOptions, askReaders, type ReadersResult } from '../ask/ask-readers.ts'
import type { AskContext } from '../ask/context.ts'
import type { FusionResult } from '../ask/fusion/score-candidates.ts'
import { sumUsage } from '../ask/readers/llm/sum-usage.ts'
import { STAGE_COSTS } from '../ask/readers/reader.ts'
import type { Mode } from '../modes.ts'
import type { LanguageModel } from '../ports/language-model.ts'
import type { Extraction } from './extraction.ts'
import { formatQuestion } from './format-question.ts'
import type { ListProperty, ScalarProperty } from './schema.ts'

/** Asks the questions of one extraction, within one budget for the slow readers. The first questions spend it. */
export type QuestionRunner = {
  askProperty(property: ScalarProperty | ListProperty): Promise<FusionResult>
  /** The totals of all questions so far. A warning starts with the names of the properties that it concerns. */
  getReport(): Pick<Extraction, 'usage' | 'warnings'>
}

// A slow question calls T5 and the page reader at most once each, so ten fields cost at most three questions.
const SLOW_QUESTIONS_PER_TEN_FIELDS = 3
const MAX_READER_COST = Math.max(STAGE_COSTS.scanImage, STAGE_COSTS.windows[0]!)

export function createQuestionRunner(fieldCount: number, context: AskContext & { mode: Mode }): QuestionRunner {
  const { languageModel } = context.engine
  const engine = { ...context.engine, languageModel: languageModel && withCircuitBreaker(languageModel) }
  const results: (Pick<ReadersResult, 'usage' | 'warnings'> & { name: string })[] = []
  const maxSlowQuestions = Math.floor((SLOW_QUESTIONS_PER_TEN_FIELDS * Math.max(10, fieldCount)) / 10)
  const slowQueries = new Set<ReadersResult['query']>()

  const isWithinBudget: AskReadersOptions['shouldRun'] = (reader, readerContext) => {
    if (reader.cost > MAX_READER_COST || !reader.isApplicable(readerContext)) return false
    if (reader.cost <= STAGE_COSTS.derived) return true
    if (slowQueries.size < maxSlowQuestions) slowQueries.add(readerContext.query)
    return slowQueries.has(readerContext.query)
  }

  return {
    async askProperty(property) {
      const shouldRun = context.mode === 'thorough' ? undefined : isWithinBudget
      const question = formatQuestion(property)
      const { fusion, usage, warnings } = await askReaders({ ...context, engine, question, shouldRun })
      results.push({ name: property.path.join('.'), usage, warnings })
      return fusion
    },
    getReport() {
      const warnings = uniq(results.flatMap((result) => result.warnings)).map((warning) => {
        const names = results.filter((result) => result.warnings.includes(warning)).map(({ name }) => name)
        return `${names.join(', ')}: ${warning}`
      })
      return { warnings, ...sumUsage(results) }
    },
  }
}

/** After one failed request, the later ones fail with its error, so that a timeout isn't repeated for each field. */
function withCircuitBreaker({ id, generate }: LanguageModel): LanguageModel {
  let previous: Promise<unknown> = Promise.resolve()
  return {
    id,
    generate(request, options) {
      const reply = previous.then(() => generate(request, options))
      previous = reply
      return reply
    },
  }
}
