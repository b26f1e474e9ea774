import { type Answer, type Turn as HistoryTurn, PinpageError, trimHistory } from '../api/client/index.ts'
import { ALL_DOCUMENTS, createCollectionCards, type RevealInDocument } from './all-documents.ts'
import { createAnswerCard, getPrimaryCitations } from './answer-card.ts'
import { type DocumentEntry, isReady, needsPassword } from './document-entry.ts'
import { createButton, createElement, getElement, preserveFocus } from './dom.ts'
import { getErrorMessage, isPasswordError, isRetryable } from './errors.ts'
import { promptPassword } from './password-prompt.ts'
import { createPendingReply } from './pending-reply.ts'
import { SAMPLE } from './sample.ts'
import { callApi } from './session.ts'
import type { Viewer } from './viewer.ts'

export type Conversation = {
  open(entry?: DocumentEntry): void
  /** Moves the questions of `duplicate` to `existing`. */
  merge(duplicate: DocumentEntry, existing: DocumentEntry): void
}

type Turn = { entry: DocumentEntry; question: string; element: HTMLElement; reply: HTMLElement }

const TURN_MARGIN_PIXELS = 12

/** Questions and answers are held in memory only. */
export function createConversation(viewer: Viewer, revealInDocument: RevealInDocument): Conversation {
  const log = getElement('turns')
  const input = getElement<HTMLInputElement>('question')
  const threads = new WeakMap<DocumentEntry, HTMLElement>()
  const answeredTurns = new WeakMap<Element, HistoryTurn>()
  let activeEntry: DocumentEntry | undefined
  let logHeight = log.clientHeight

  // A rotation or the on-screen keyboard resizes the log, which must not hide a latest turn that was visible.
  new ResizeObserver(() => {
    const latest = log.querySelector<HTMLElement>('.turn:last-child')
    if (latest && latest.offsetTop < log.scrollTop + logHeight) scrollToTurn(latest)
    logHeight = log.clientHeight
  }).observe(log)

  /** Shows the end of the turn, unless that would hide its start. */
  function scrollToTurn(element: HTMLElement): void {
    log.scrollTop = element.offsetTop - TURN_MARGIN_PIXELS
  }

  function getThread(entry: DocumentEntry): HTMLElement {
    const thread = threads.get(entry) ?? createElement('div', { className: 'thread' }, createIntro(entry))
    threads.set(entry, thread)
    return thread
  }

  function createIntro(entry: DocumentEntry): HTMLElement {
    const suggestions = entry.name === SAMPLE.name ? SAMPLE.questions : []
    return createElement(
      'div',
      { className: 'intro' },
      createElement('h2', {}, 'Ask what it says'),
      createElement('p', { className: 'muted' }, "A date, an amount, a name or a clause. pinpage doesn't summarise."),
      ...suggestions.map((question) => createSuggestion(entry, question)),
    )
  }

  function createSuggestion(entry: DocumentEntry, question: string): HTMLElement {
    function askSuggestion(): Promise<void> {
      chip.remove()
      focusInput()
      return addTurn(entry, question)
    }
    const chip = createButton('chip', askSuggestion, question)
    return chip
  }

  function focusInput(): void {
    // On a phone, focus would open the on-screen keyboard over the document.
    if (matchMedia('(pointer: fine)').matches) input.focus()
  }

  /** Puts the question back for editing. It is selected, so that typing replaces it. */
  function restoreQuestion({ question, element }: Turn): void {
    if (!element.isConnected || element.nextElementSibling || input.value) return
    input.value = question
    input.setSelectionRange(0, question.length)
  }

  function addTurn(entry: DocumentEntry, question: string): Promise<void> {
    const reply = createElement('div', { className: 'reply', tabIndex: -1 })
    const heading = createElement('h3', { className: 'question' }, question)
    const element = createElement('article', { className: 'turn' }, heading, reply)
    getThread(entry).append(element)
    return requestAnswer({ entry, question, element, reply })
  }

  function setReply({ element, reply }: Turn, content: HTMLElement): void {
    preserveFocus(reply, () => reply.replaceChildren(content))
    if (element.isConnected) scrollToTurn(element)
  }

  function getHistory({ element }: Turn): HistoryTurn[] {
    const siblings = [...(element.parentElement?.children ?? [])]
    return trimHistory(siblings.slice(0, siblings.indexOf(element)).flatMap((other) => answeredTurns.get(other) ?? []))
  }

  async function requestAnswer(turn: Turn): Promise<void> {
    const controller = new AbortController()
    function cancel(): void {
      controller.abort()
      restoreQuestion(turn)
      turn.reply.replaceChildren()
      turn.element.remove()
      input.focus()
    }
    try {
      if (turn.entry === ALL_DOCUMENTS) {
        setReply(turn, createPendingReply('Searching the documents…', cancel))
        const { signal } = controller
        return showAnswer(turn, await callApi((client) => client.askCollection('all', turn.question, { signal })))
      }
      if (!isReady(turn.entry)) setReply(turn, createPendingReply('Waiting for the document to be indexed…', cancel))
      turn.entry = await waitForEntry(turn.entry)
      const { entry, question } = turn
      const signal = AbortSignal.any([controller.signal, entry.controller.signal])
      signal.throwIfAborted()
      setReply(turn, createPendingReply('Reading the document…', cancel))
      const answer = await callApi(
        (client) => client.ask(entry.id!, question, { history: getHistory(turn), password: entry.password, signal }),
        entry,
      )
      showAnswer(turn, answer)
    } catch (error) {
      if (!controller.signal.aborted) showError(turn, error)
    }
  }

  function showAnswer(turn: Turn, answer: Answer): void {
    answeredTurns.set(turn.element, { question: turn.question, answer: answer.answer })
    const isAcross = turn.entry === ALL_DOCUMENTS
    setReply(turn, isAcross ? createCollectionCards(answer, revealInDocument) : createAnswerCard(answer, viewer.reveal))
    if (!answer.answered) restoreQuestion(turn)
    // A late answer must not scroll the viewer away from a later question or another document.
    if (turn.entry !== activeEntry || turn.element.nextElementSibling) return
    if (isAcross) revealInDocument(answer.document, getPrimaryCitations(answer))
    else viewer.reveal(getPrimaryCitations(answer))
  }

  function showError(turn: Turn, error: unknown): void {
    const entry = turn.entry.replacement ?? turn.entry
    const canRetry = error === entry.error ? Boolean(entry.retry) : isRetryable(error) || isPasswordError(error)
    const label = isPasswordError(error) ? 'Enter its password' : 'Try again'
    const message = createElement('p', { className: 'error' }, getErrorMessage(error))
    const retry = canRetry && createButton('chip', () => requestAnswer(turn), label)
    setReply(turn, createElement('div', { className: 'card failed' }, message, retry))
    if (!canRetry) restoreQuestion(turn)
  }

  getElement('ask').onsubmit = (event) => {
    event.preventDefault()
    const question = input.value.trim()
    if (!question || !activeEntry) return
    input.value = ''
    void addTurn(activeEntry, question)
  }

  addEventListener('keydown', (event) => {
    if (event.key !== '/' || (event.target as Element).matches('input, textarea') || !input.checkVisibility()) return
    event.preventDefault()
    input.focus()
  })

  return {
    open(entry) {
      activeEntry = entry
      input.placeholder = entry === ALL_DOCUMENTS ? 'Ask all documents' : 'Ask about this document'
      log.replaceChildren(...(entry ? [getThread(entry)] : []))
      log.scrollTop = log.scrollHeight
      if (entry) focusInput()
    },
    merge(duplicate, existing) {
      getThread(existing).append(...getThread(duplicate).querySelectorAll('.turn'))
    },
  }
}

/** Resolves to the ready, unlocked entry: `entry`, or the one that it was merged into. */
async function waitForEntry(entry: DocumentEntry): Promise<DocumentEntry> {
  if (!entry.replacement) {
    if (needsPassword(entry)) await promptPassword(entry)
    else entry.retry?.()
    await entry.settled
  }
  if (entry.replacement) return waitForEntry(entry.replacement)
  if (entry.error) throw entry.error
  if (needsPassword(entry)) throw new PinpageError('password_required', 'This PDF is locked.')
  return entry
}
