import type { Answer } from '../api/client/index.ts'
import { createAnswerCard } from './answer-card.ts'
import { createVirtualEntry } from './document-entry.ts'
import { createElement } from './dom.ts'
import type { Viewer } from './viewer.ts'

export const ALL_DOCUMENTS_HASH = '#all'

/** The conversation whose questions go to every document. */
export const ALL_DOCUMENTS = createVirtualEntry('All documents')

/** Opens the document `id` in the viewer, and then reveals the highlights in it. */
export type RevealInDocument = (id: string, ...args: Parameters<Viewer['reveal']>) => void

/** One card for each document that answers, under its name. */
export function createCollectionCards(answer: Answer, reveal: RevealInDocument): HTMLElement {
  const { matches = [answer] } = answer
  const cards = matches.map((match) => {
    const card = createAnswerCard(match, (...args) => reveal(match.document, ...args))
    const name = match.file ?? `Document ${match.document.slice(0, 8)}`
    if (match.document) card.prepend(createElement('p', { className: 'note file' }, name))
    return card
  })
  const warnings = answer.warnings.filter((warning) => !matches[0]!.warnings.includes(warning))
  const notes = warnings.map((warning) => createElement('p', { className: 'note' }, warning))
  return createElement('div', { className: 'matches' }, ...cards, ...notes)
}
