import { createButton, createElement } from './dom.ts'

/** A progress indicator with the elapsed time. Its timer stops once it has no parent. */
export function createPendingReply(text: string, onCancel: () => void): HTMLElement {
  const startedAt = Date.now()
  // Hidden from screen readers, since the log would announce every tick.
  const elapsed = createElement('span', { className: 'elapsed', ariaHidden: 'true' })
  const reply = createElement(
    'div',
    { className: 'pending' },
    createElement('span', { className: 'spinner' }),
    createElement('p', {}, text, elapsed),
    createButton('quiet', onCancel, 'Cancel'),
  )
  const timer = setInterval(() => {
    if (!reply.parentElement) clearInterval(timer)
    elapsed.textContent = `${Math.round((Date.now() - startedAt) / 1000)} s`
  }, 1000)
  return reply
}
