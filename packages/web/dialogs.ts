import { createButton, createElement } from './dom.ts'

type DialogOptions = { title: string; text: string; action: string; danger?: boolean }
type SecretPromptOptions = DialogOptions & { label: string; errorMessage?: string; option?: string }

let dialogQueue: Promise<unknown> = Promise.resolve()

/** Dialogs are queued, one at a time. Resolves to true if the user accepts. */
export function showDialog({ title, text, action, danger }: DialogOptions, ...fields: Node[]): Promise<boolean> {
  const dialog: HTMLDialogElement = createElement(
    'dialog',
    { ariaLabel: title },
    createElement(
      'form',
      { method: 'dialog' },
      createElement('h2', {}, title),
      createElement('p', { className: 'muted' }, text),
      ...fields,
      createElement(
        'div',
        { className: 'actions' },
        createButton('button', () => dialog.close(), 'Cancel'),
        createElement('button', { className: `button ${danger ? 'danger' : 'primary'}`, value: 'accept' }, action),
      ),
    ),
  )
  const accepted = dialogQueue.then(async () => {
    document.body.append(dialog)
    dialog.showModal()
    await new Promise((resolve) => dialog.addEventListener('close', resolve))
    dialog.remove()
    return dialog.returnValue === 'accept'
  })
  dialogQueue = accepted
  return accepted
}

/** Undefined if cancelled. `checked` is the state of the `option` checkbox. */
export async function promptSecret(
  prompt: SecretPromptOptions,
): Promise<{ secret: string; checked: boolean } | undefined> {
  const input = createElement('input', { type: 'password', required: true, autocomplete: 'off' })
  const checkbox = createElement('input', { type: 'checkbox' })
  const fields: Node[] = [createElement('label', { className: 'field' }, prompt.label, input)]
  if (prompt.errorMessage) fields.push(createElement('p', { className: 'error', role: 'alert' }, prompt.errorMessage))
  if (prompt.option) fields.push(createElement('label', { className: 'option' }, checkbox, prompt.option))
  return (await showDialog(prompt, ...fields)) ? { secret: input.value, checked: checkbox.checked } : undefined
}
