import { type Answer, type Citation, formatCitationLabel, wordAnswer } from '../api/client/index.ts'
import { createButton, createElement, createIcon, createIconButton, showErrorToast } from './dom.ts'
import { getGuess } from './get-guess.ts'
import { splitExpression } from './split-expression.ts'
import type { Viewer } from './viewer.ts'

const MAX_NEAREST_PAGES = 3
const LONG_ANSWER_CHARACTERS = 90
const COPIED_ICON_MS = 1500

/** The citations to highlight when the answer arrives. */
export function getPrimaryCitations(answer: Answer): Citation[] {
  return (getGuess(answer) ?? answer).citations
}

export function createAnswerCard(answer: Answer, reveal: Viewer['reveal']): HTMLElement {
  // The card renders the nearest pages, the alternatives and the expression itself.
  const { headline, notes } = wordAnswer({ ...answer, pages: [], alternatives: [], expression: undefined })
  const { answered, items, expression } = answer
  const guess = getGuess(answer)
  const { answer: text, citations, confidence } = guess ?? answer
  const confidenceLabel = formatConfidence(confidence)
  const showsConfidence = (answered || guess) && !notes.some((note) => note.includes(confidenceLabel))

  const valueText = guess?.answer ?? headline
  const value = items
    ? createElement('ul', { className: 'value' }, ...items.map((item) => createElement('li', {}, item)))
    : createElement('p', { className: valueText.length > LONG_ANSWER_CHARACTERS ? 'value long' : 'value' }, valueText)
  // A calculation has one source for each operand.
  const sources = (expression ? citations : citations.slice(0, 1)).map((citation, index, { length }) =>
    createButton(
      'source',
      () => reveal(citations, expression ? citation : undefined),
      citation.text &&
        createElement(
          'span',
          { className: 'quote' },
          ...markAnswer(citation.text, expression || answer.kind === 'yes-no' ? null : text),
        ),
      createElement(
        'span',
        { className: 'metadata' },
        createElement('span', { className: 'location' }, formatCitationLabel(citation)),
        index === length - 1 && showsConfidence && confidenceLabel,
      ),
    ),
  )
  const alternativeButtons = answer.alternatives
    .filter((alternative) => alternative !== guess)
    .map(({ answer: label, citations: targets }) =>
      createButton('chip', () => reveal(targets), label, targets[0] && ` · page ${targets[0].page}`),
    )
  const pageButtons = (answered ? [] : answer.pages.slice(0, MAX_NEAREST_PAGES)).map((page) =>
    createButton('chip', () => reveal([{ page, boxes: [] }]), `Page ${page}`),
  )

  return createElement(
    'div',
    { className: answered ? 'card' : guess ? 'card guess' : 'card refusal' },
    guess && createElement('p', { className: 'note' }, 'No confident answer. Best guess:'),
    createElement('div', { className: 'headline' }, value, answered && createCopyButton(headline)),
    expression && createElement('code', { className: 'expression' }, '= ', ...markOperands(expression, citations)),
    ...sources,
    ...notes.map((note) => createElement('p', { className: 'note' }, note)),
    createButtonGroup('It could also be', alternativeButtons),
    createButtonGroup(pageButtons.length === 1 ? 'Nearest page' : 'Nearest pages', pageButtons),
  )
}

export function formatConfidence(confidence: number): string {
  return `${Math.min(99, Math.round(confidence * 100))}% confident`
}

function markOperands(expression: string, citations: readonly Citation[]): (Node | string)[] {
  const quotes = citations.map(({ text }) => text)
  return splitExpression(expression, quotes).map(({ text, isOperand }) =>
    isOperand ? createElement('mark', {}, text) : text,
  )
}

function markAnswer(quote: string, answer: string | null): (Node | string)[] {
  const index = answer ? quote.indexOf(answer) : -1
  if (!answer || index < 0) return [quote]
  return [quote.slice(0, index), createElement('mark', {}, answer), quote.slice(index + answer.length)]
}

function createButtonGroup(label: string, buttons: HTMLElement[]): HTMLElement | false {
  return (
    buttons.length > 0 && createElement('div', { className: 'choices' }, createElement('span', {}, label), ...buttons)
  )
}

/** The Clipboard API needs a secure context. */
function createCopyButton(text: string): HTMLElement | false {
  const button = createIconButton('copy', 'Copy the answer', () =>
    navigator.clipboard.writeText(text).then(showCopied, showErrorToast),
  )
  function showCopied(): void {
    button.replaceChildren(createIcon('check'))
    setTimeout(() => button.replaceChildren(createIcon('copy')), COPIED_ICON_MS)
  }
  return isSecureContext && button
}
