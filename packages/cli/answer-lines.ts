import type { Answer } from '../core/answer.ts'
import { toErrorBody } from '../core/errors.ts'
import type { PinpageCollection } from '../local/open-collection.ts'
import type { PinpageDocument } from '../local/pinpage.ts'
import type { InvalidLine, Question, QuestionId } from '../training/datasets/question.ts'
import type { Backend, BackendOptions } from './backend.ts'

export type AnswerLine = (Answer & { id: QuestionId; askMs: number; indexMs: number }) | InvalidLine

/** Answers questions in order. A failed question yields an error line, and the rest continue. */
export async function* answerLines(
  questions: Iterable<Question | InvalidLine>,
  backend: Backend,
  { mode, password, signal }: BackendOptions & { signal: AbortSignal },
): AsyncGenerator<AnswerLine> {
  // Consecutive questions usually share a document, which is then read and hashed only once.
  let lastOpened: { key: string; document: PinpageDocument | PinpageCollection } | undefined

  async function answerLine({ id, files, question, history, collection }: Question): Promise<AnswerLine> {
    const key = JSON.stringify([files, collection])
    let indexMs = 0
    if (lastOpened?.key !== key) {
      const started = performance.now()
      const opening = collection ? backend.openCollection(files, { signal }) : backend.open(files, { password, signal })
      lastOpened = { key, document: await opening }
      if (!lastOpened.document.files.every(({ cached }) => cached)) indexMs = getElapsedMs(started)
    }
    const started = performance.now()
    return {
      id,
      ...(await lastOpened.document.ask(question, { mode, history, signal })),
      askMs: getElapsedMs(started),
      indexMs,
    }
  }

  for (const line of questions) {
    const result =
      'error' in line ? line : await answerLine(line).catch((error) => ({ id: line.id, error: toErrorBody(error) }))
    signal.throwIfAborted()
    yield result
  }
}

function getElapsedMs(start: number): number {
  return Math.round((performance.now() - start) * 10) / 10
}
