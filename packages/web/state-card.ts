import { type DocumentEntry, formatStatus, needsPassword } from './document-entry.ts'
import { showProgress } from './document-list.ts'
import { createButton, createElement } from './dom.ts'
import { promptPassword } from './password-prompt.ts'

/** The placeholder for a document that is locked, failed, uploading or indexing. */
export function createStateCard(entry: DocumentEntry, onRemove: () => unknown): HTMLElement[] {
  const title = createElement('h2', {}, entry.name)
  const createActions = (primary?: HTMLElement): HTMLElement =>
    createElement('div', { className: 'actions' }, primary, createButton('button', onRemove, 'Remove'))
  if (needsPassword(entry)) {
    const text = createElement('p', { className: 'muted' }, 'This PDF is locked.')
    return [
      title,
      text,
      createActions(createButton('button primary', () => promptPassword(entry), 'Enter its password')),
    ]
  }
  if (entry.error) {
    const text = createElement('p', { className: 'error', role: 'alert' }, entry.error.message)
    return [title, text, createActions(entry.retry && createButton('button primary', entry.retry, 'Try again'))]
  }
  const progressBar = createElement('progress', { ariaLabel: 'Indexing' })
  showProgress(progressBar, entry)
  const status = [formatStatus(entry), entry.transientError?.message].filter(Boolean).join(' ')
  return [title, progressBar, createElement('p', { className: 'muted' }, status)]
}
