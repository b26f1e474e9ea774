import { PinpageError } from '../../../errors.ts'
import { hasLatinScript } from '../../../languages/scripts.ts'
import type { Proposal } from '../../candidate.ts'
import { qualifyFeatureNames } from '../../features.ts'
import { type Reader, type ReaderContext, STAGE_COSTS } from '../reader.ts'
import { SPAN_FEATURE_NAMES } from '../span-logits.ts'
import { proposeGenerated } from './propose-generated.ts'
import { proposePointerSpans } from './propose-pointer-spans.ts'
import { selectWindow } from './select-window.ts'

/** One reader for each window of context, so that a further window is read only while the fusion head is uncertain. */
export const generativeReaders = STAGE_COSTS.windows.map(
  (cost, windowIndex): Reader => ({
    name: `generative-${windowIndex + 1}`,
    cost,
    sources: ['generated', 'pointer'],
    featureNames: [
      ...qualifyFeatureNames(
        'generated',
        SPAN_FEATURE_NAMES,
        'probability logProbability minProbability answerLogit window isExact',
      ),
      ...qualifyFeatureNames('pointer', SPAN_FEATURE_NAMES, 'answerLogit window'),
      ...qualifyFeatureNames('best', 'windowCount coverage hasAnswer answerLogit pointerLogit generated'),
    ],
    isApplicable({ mode, isConfident, proposals, documents: { analyzer } }) {
      // T5's vocabulary covers only the Latin script.
      const isReadable = !analyzer || hasLatinScript(analyzer.language)
      const isNextWindow = windowIndex === 0 || proposals.some(({ source }) => source === 'pointer')
      return mode !== 'fast' && !isConfident && isReadable && isNextWindow
    },
    proposeCandidates: (context) => readWindow(windowIndex, context).catch((error) => skipMissingModel(error, context)),
  }),
)

/** A machine that can't download T5 still gets the other readers' answer. */
function skipMissingModel(error: unknown, { onWarning }: ReaderContext): Proposal[] {
  if (!(error instanceof PinpageError && ['model_missing', 'download_failed'].includes(error.code))) throw error
  onWarning?.(`The T5 reader didn't run, so this outcome is less reliable. ${error.message}`)
  return []
}

const MIN_PROBABILITY = 1e-4
// Maps a logit of at most 9.2, as MIN_PROBABILITY allows, to about 0-2, since shared features must not be negative.
const LOGIT_SCALE = 10

async function readWindow(windowIndex: number, context: ReaderContext): Promise<Proposal[]> {
  const { query, engine, signal } = context
  const window = await selectWindow(windowIndex, context)
  if (!window) return []
  const reportProgress = (done: number): void =>
    engine.onProgress?.({
      task: windowIndex === 0 ? 'Reading closely' : 'Reading further',
      done,
      total: 1,
      unit: 'steps',
    })
  reportProgress(0)
  const output = await engine.encoders.generateAnswer({ question: query.originalText, words: window.words }, { signal })
  reportProgress(1)

  const none = output.unanswerable
  const answerLogit = 1 + Math.log(Math.max(1 - none, MIN_PROBABILITY) / Math.max(none, MIN_PROBABILITY)) / LOGIT_SCALE
  const pointerSpans = proposePointerSpans(output, window, context)
  const generated = proposeGenerated(output, window, query)
  const sharedFeatures = {
    generated: Math.max(0, ...generated.map(({ score }) => score)),
    windowCount: windowIndex + 1,
    coverage: window.coverage,
    hasAnswer: 1 - none,
    answerLogit,
    pointerLogit: Math.max(0, ...pointerSpans.map(({ features }) => 2.5 + features.anyMargin!)),
  }
  return [...generated, ...pointerSpans].map((proposal) => ({
    ...proposal,
    features: { ...proposal.features, answerLogit, window: windowIndex },
    sharedFeatures,
  }))
}
