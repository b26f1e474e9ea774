import { promptSecret } from './dialogs.ts'

/** A document's password is held only here, in memory. */
export type Lockable = {
  name: string
  password?: string
  pendingPrompt?: Promise<boolean>
  /** Called when a prompt closes. Cancelling clears `password`. */
  onPasswordChange(): void
}

/** Resolves to false if cancelled. Concurrent calls share one dialog. */
export function promptPassword(lockable: Lockable): Promise<boolean> {
  lockable.pendingPrompt ??= promptSecret({
    title: 'This PDF is locked',
    text: `Enter the password for ${lockable.name}. It is never stored.`,
    label: 'Password',
    errorMessage: lockable.password && "That password didn't open it.",
    action: 'Unlock',
  }).then((input) => {
    lockable.password = input?.secret
    lockable.pendingPrompt = undefined
    lockable.onPasswordChange()
    return Boolean(input)
  })
  return lockable.pendingPrompt
}
