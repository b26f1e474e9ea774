import type { Answer } from '../../../answer.ts'
import type { Candidate } from '../../candidate.ts'
import { applyVerdict, CONFIDENT_PROBABILITY, isAgreeing } from '../../fusion/apply-verdict.ts'
import { mergeProposals } from '../../fusion/merge-proposals.ts'
import { type FusionResult, getErrorProbability } from '../../fusion/score-candidates.ts'
import type { ReaderContext } from '../reader.ts'
import { estimateTokens, formatInput, INSTRUCTIONS } from './prompt.ts'
import { requestReply } from './request-reply.ts'
import { selectExcerpts } from './select-excerpts.ts'
import { verifyReply } from './verify-reply.ts'

export type LanguageModelContext = Omit<ReaderContext, 'pages' | 'proposals' | 'isConfident'>
export type LanguageModelResult = Pick<Answer, 'usage' | 'warnings'> & { fusion: FusionResult }

// What a chat template adds around the messages, and the images' labels.
const TEMPLATE_TOKENS = 64

/**
 * The last reader. It is not in the registry, because the fusion head can't be fitted on a model that the user selects:
 * its verified reply updates the head's result instead. After any failure, that result is returned with a warning.
 */
export async function runLanguageModel(context: LanguageModelContext): Promise<LanguageModelResult> {
  const { documents, engine, query, fusion } = context
  const { languageModel, settings } = engine
  if (!languageModel || !isApplicable(context)) return { fusion, warnings: [] }
  const question = query.originalText
  const fixedTokens = TEMPLATE_TOKENS + estimateTokens(INSTRUCTIONS + formatInput([], question))
  const { excerpts, coverage } = await selectExcerpts(settings.llmInputTokens - fixedTokens, context)
  if (excerpts.length === 0) {
    return { fusion, warnings: [formatFailure('No readable page fits within PINPAGE_LLM_INPUT_TOKENS.')] }
  }

  const { usage, ...result } = await requestReply({ ...context, languageModel, excerpts, question })
  if ('warning' in result) return { fusion, usage, warnings: [formatFailure(result.warning)] }
  const pages = excerpts.map(({ page }) => page)
  const proposal = verifyReply(result.reply, { pages, question, getConventions: documents.getConventions })
  const [candidate] = mergeProposals(proposal ? [proposal] : [])
  if (!candidate && result.reply.kind !== 'none') {
    const warning = formatFailure("The language model's reply isn't supported by the pages that it cites.")
    return { fusion, usage, warnings: [warning] }
  }

  // A model also replies "not stated" whenever the answer is outside the excerpts.
  const likelihoodRatio = candidate ? settings.llmWeight : 1 / (1 - coverage + coverage / settings.llmWeight)
  const warnings = describeDisagreement(fusion, candidate)
  return { fusion: applyVerdict(fusion, { candidate, likelihoodRatio }), usage, warnings }
}

function isApplicable({ mode, fusion }: LanguageModelContext): boolean {
  return mode === 'reason' || (mode !== 'fast' && !isConfident(fusion))
}

function isConfident(fusion: FusionResult): boolean {
  return 1 - getErrorProbability(fusion) >= CONFIDENT_PROBABILITY
}

function formatFailure(cause: string): string {
  return `${cause} This result is from the other readers.`
}

function describeDisagreement(fusion: FusionResult, candidate: Candidate | undefined): string[] {
  const best = fusion.absent >= CONFIDENT_PROBABILITY ? undefined : fusion.candidates[0]
  if (!isConfident(fusion) || (best && candidate ? isAgreeing(best, candidate) : best === candidate)) return []
  const describe = (found?: Candidate): string =>
    found ? `${found.kind === 'passage' ? 'a passage' : `"${found.text}"`} on page ${found.page.number}` : 'no answer'
  return [`The language model found ${describe(candidate)}, but the other readers found ${describe(best)}.`]
}
