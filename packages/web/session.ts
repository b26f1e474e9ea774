// One page load uses at most one key. Any change of key reloads the page, which discards all state and pending work.
import { type Client, createClient } from '../api/client/index.ts'
import { promptSecret, showDialog } from './dialogs.ts'
import { getElement, preserveFocus } from './dom.ts'
import { getErrorMessage, hasErrorCode, isPasswordError } from './errors.ts'
import { clearGridStorage, hasStoredCorrections } from './grid/storage.ts'
import { getStoredKey, removeAllKeys, removeKey, storeKey } from './key-storage.ts'
import { type Lockable, promptPassword } from './password-prompt.ts'

const KEY_REJECTED_MESSAGE = "That key wasn't accepted."

const sessionController = new AbortController()
const signedIn = Promise.withResolvers<void>()
// Set by the previous page load.
const wasKeyRejected = Boolean(history.state?.keyRejected)
let key = getStoredKey()
let hasAuthenticated = false
let pendingSignIn: Promise<void> | undefined

getElement('forget-key').hidden = !key
getElement('forget-key').onclick = forgetKey
getElement('enter-key').onclick = () => startSignIn()
// `pageshow` covers a page restored from the back/forward cache, which receives no `storage` events.
for (const type of ['storage', 'pageshow']) addEventListener(type, () => getStoredKey() === key || restartSession())

/** Runs `request`, and repeats it after a sign-in or a password prompt. Never settles once the session has ended. */
export async function callApi<Result>(
  request: (client: Client) => Promise<Result>,
  lockable?: Lockable,
): Promise<Result> {
  while (!sessionController.signal.aborted) {
    const [usedKey, usedPassword] = [key, lockable?.password]
    try {
      const result = await request(createSessionClient(key))
      hasAuthenticated = true
      if (!sessionController.signal.aborted) return result
    } catch (error) {
      if (sessionController.signal.aborted) break
      if (hasErrorCode(error, 'unauthorized')) {
        if (usedKey === key) await handleUnauthorized()
      } else if (lockable && isPasswordError(error)) {
        if (lockable.password === usedPassword) await promptPassword(lockable)
        if (!lockable.password) throw error
      } else throw error
    }
  }
  return new Promise(() => undefined)
}

async function forgetKey(): Promise<void> {
  const text =
    "The grid's corrections will be deleted from this device. To keep them, download the CSV or the labels first."
  if (
    hasStoredCorrections() &&
    !(await showDialog({ title: 'Forget this key?', text, action: 'Forget', danger: true }))
  )
    return
  clearGridStorage()
  removeAllKeys()
  restartSession()
}

function createSessionClient(clientKey: string | undefined): Client {
  return createClient({ url: new URL('.', location.href).href, key: clientKey, fetch: fetchInSession })
}

function fetchInSession(input: RequestInfo | URL, init: RequestInit = {}): Promise<Response> {
  // The server may store an aborted form upload after a DELETE. It completes, so that a DELETE can follow it.
  const signals = init.signal && !(init.body instanceof FormData) ? [init.signal] : []
  return fetch(input, { ...init, signal: AbortSignal.any([sessionController.signal, ...signals]) })
}

async function handleUnauthorized(): Promise<void> {
  if (key) removeKey(key)
  if (key || hasAuthenticated) return restartSession({ keyRejected: Boolean(key) })
  if (getElement('sign-in').hidden) {
    setSignedOut(true)
    startSignIn(wasKeyRejected ? 'The stored key is no longer accepted.' : undefined)
    history.replaceState(null, '')
  }
  await signedIn.promise
}

function restartSession(state?: { keyRejected: boolean }): void {
  if (sessionController.signal.aborted) return
  sessionController.abort()
  // The reload can be slow.
  document.body.hidden = true
  document.title = 'pinpage'
  // The hash is the previous tenant's document id, unless it is a bookmark that hasn't been opened yet.
  history.replaceState(state, '', hasAuthenticated ? location.pathname : location.href)
  location.reload()
}

function setSignedOut(isSignedOut: boolean): void {
  getElement('sign-in').hidden = !isSignedOut
  getElement('forget-key').hidden = isSignedOut
  if (isSignedOut) getElement('enter-key').focus()
}

function startSignIn(errorMessage?: string): void {
  pendingSignIn ??= signIn(errorMessage).finally(() => (pendingSignIn = undefined))
}

async function signIn(errorMessage?: string): Promise<void> {
  const input = await promptSecret({
    title: 'Enter your API key',
    text: 'This server needs a key. Its operator creates one with "pinpage keys create".',
    label: 'API key',
    errorMessage,
    option: 'Remember it on this device',
    action: 'Continue',
  })
  if (!input) return
  // A pasted key can contain whitespace or zero-width characters, which are invalid in a header.
  const enteredKey = input.secret.replace(/[^!-~]/g, '')
  try {
    await createSessionClient(enteredKey).listDocuments()[Symbol.asyncIterator]().next()
  } catch (error) {
    return signIn(hasErrorCode(error, 'unauthorized') ? KEY_REJECTED_MESSAGE : getErrorMessage(error))
  }
  key = enteredKey
  storeKey(key, input.checked)
  preserveFocus(getElement('documents'), () => setSignedOut(false))
  signedIn.resolve()
}
