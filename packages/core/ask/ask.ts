import type { Answer, Mode } from '../answer.ts'
import { checkModeIsAvailable, type Engine } from '../engine.ts'
import type { Turn } from '../history.ts'
import type { IndexedDocument } from '../indexing/index-document.ts'
import { askAsPublished } from '../paper/ask-as-published.ts'
import { type AskReadersOptions, askReaders } from './ask-readers.ts'
import { selectAnswer } from './decision/select-answer.ts'
import { withDocumentSet } from './document-set.ts'
import { resolveFollowUp } from './query/follow-up/resolve-follow-up.ts'

export type AskOptions = {
  mode?: Mode
  /** Such as `1-3,7`. All pages by default. */
  pages?: string
  /** The earlier turns of the conversation, oldest first. A follow-up is resolved against them. */
  history?: readonly Turn[]
  /** Aborting rejects the call with `signal.reason`, and cancels its model calls. */
  signal?: AbortSignal
}

export type AskRequest = AskOptions & { documents: readonly IndexedDocument[]; question: string; engine: Engine }

/** Answers `question` from one document, or from several that are treated as one. */
export async function ask({ documents, question, engine, pages, signal, ...options }: AskRequest): Promise<Answer> {
  signal?.throwIfAborted()
  const mode = await resolveMode(options.mode, engine)
  const answerQuestion = mode === 'paper' ? askAsPublished : answerWithReaders
  return withDocumentSet(
    documents,
    pages,
    engine,
    async (documentSet) => {
      const context = { documents: documentSet, engine, mode, signal }
      const resolvedQuestion = await resolveFollowUp(question, options.history ?? [], context)
      const answer = await answerQuestion({ ...context, question: resolvedQuestion })
      return resolvedQuestion === question ? answer : { ...answer, resolvedQuestion }
    },
    signal,
  )
}

async function answerWithReaders(options: AskReadersOptions): Promise<Answer> {
  const { usage, warnings, ...result } = await askReaders(options)
  const answer = selectAnswer({ ...options, ...result })
  return { ...answer, ...(usage && { usage }), warnings: [...answer.warnings, ...warnings] }
}

/** The requested mode, or else the default. Throws if `engine` can't run it. */
export async function resolveMode(requestedMode: Mode | undefined, engine: Engine): Promise<Mode> {
  const mode = requestedMode ?? (await getDefaultMode(engine))
  checkModeIsAvailable(mode, engine)
  return mode
}

export async function getDefaultMode({ settings, encoders }: Engine): Promise<Mode> {
  return settings.mode ?? ((await encoders.describe()).device === 'gpu' ? 'thorough' : 'auto')
}
