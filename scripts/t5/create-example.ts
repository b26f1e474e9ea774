import type { QuestionKind } from '../../packages/core/ask/query/question-kind.ts'
import { type LocatedText, locateAnswer } from '../../packages/core/ask/readers/generative/locate-answer.ts'
import { CELL_SEPARATOR, type Window } from '../../packages/core/ask/readers/generative/render-window.ts'
import { type CalculationOptions, calculate, locateItems } from '../../packages/core/ask/readers/llm/calculate.ts'
import type { EvidenceLabels } from '../experiments/model-labels.ts'

/** `spans` are the pointer's accepted targets, as [from, to) in `words`. `text` is the decoder's target. */
export type Target = { kind: QuestionKind | 'none'; spans: number[][]; text?: string }

const NO_ANSWER: Target = { kind: 'none', spans: [] }
// A shorter answer may occur on other lines by coincidence.
const DISTINCTIVE_ANSWER = /\p{L}{4}.*\p{L}|\S{8}/u

/** What the reader should output for `window`. Undefined if the labels do not decide it. */
export function createTarget(
  labels: EvidenceLabels & { question: string },
  window: Window,
  getConventions: CalculationOptions['getConventions'] = () => ({}),
): Target | undefined {
  const { answerable, answers, items, kind, expression, evidence, pages, question } = labels
  if (!answerable) return NO_ANSWER
  const isOnPage = ({ page }: { page: { number: number } }): boolean =>
    pages.length === 0 || pages.includes(page.number)
  const anchors =
    evidence === undefined ? [] : locateAnswer(evidence, window).filter((found) => isOnPage(found) && !found.below)
  const getDistance = ({ windowSpan }: LocatedText): number =>
    Math.min(window.words.length, ...anchors.map((anchor) => Math.abs(windowSpan.from - anchor.windowSpan.from)))
  const options = { window, question, getConventions, getScore: (found: LocatedText): number => -getDistance(found) }
  const toTarget = (targetKind: Target['kind'], found: readonly LocatedText[], text?: string): Target => ({
    kind: targetKind,
    spans: found.map(({ windowSpan }) => [windowSpan.from, windowSpan.to]),
    text,
  })
  // Without the evidence, only a window that lacks the labelled pages is known to lack the answer.
  const isOutside =
    evidence === undefined ? !window.positions.some((position) => position && isOnPage(position)) : anchors.length === 0
  const fallback = isOutside ? NO_ANSWER : undefined

  if (kind === 'yes-no')
    return anchors.length > 0 || (evidence === undefined && !isOutside) ? toTarget(kind, anchors, answers[0]) : fallback
  if (kind === 'computed') {
    const calculation = expression && !isOutside && calculate(expression, options)
    return calculation ? toTarget(kind, calculation.operands, expression) : fallback
  }
  if (items && items.length > 1) {
    const located = locateItems(items.join(CELL_SEPARATOR), options)
    return located
      ? toTarget('list', located.slice(0, 1), located.map(({ text }) => text).join(` ${CELL_SEPARATOR} `))
      : fallback
  }
  if (answers.length === 0) return undefined
  const all = answers
    .flatMap((answer) => locateAnswer(answer, window))
    .filter(({ below }) => !below || (anchors.length > 0 && kind !== 'passage'))
  if (kind === 'passage')
    return all.length > 0
      ? toTarget(kind, all)
      : window.positions.some((position) => position && isOnPage(position))
        ? undefined
        : NO_ANSWER
  const isOnEvidenceLine = ({ page, span }: LocatedText): boolean =>
    anchors.some(
      (anchor) =>
        anchor.page === page &&
        page.lines.some(
          ({ from, to }) =>
            from <= anchor.span.from && anchor.span.from < to && from - 1 <= span.from && span.from < to,
        ),
    )
  const labelled = all.filter(evidence === undefined ? isOnPage : isOnEvidenceLine)
  const accepted = labelled.length > 0 ? labelled : all.filter(({ text }) => DISTINCTIVE_ANSWER.test(text))
  if (accepted.length > 0) return toTarget('span', accepted, accepted[0]!.text)
  return all.length === 0 && (isOutside || evidence === undefined) ? NO_ANSWER : undefined
}
