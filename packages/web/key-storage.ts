const KEY_ITEM = 'pinpage-key'
// A tab can't clear another tab's sessionStorage, so a key in it is valid only while this item equals localStorage's.
const SIGN_OUT_ITEM = 'pinpage-sign-out'

export function getStoredKey(): string | undefined {
  if (sessionStorage.getItem(SIGN_OUT_ITEM) !== localStorage.getItem(SIGN_OUT_ITEM)) sessionStorage.removeItem(KEY_ITEM)
  return sessionStorage.getItem(KEY_ITEM) ?? localStorage.getItem(KEY_ITEM) ?? undefined
}

/** Without `remember`, the key lasts until the tab closes. */
export function storeKey(key: string, remember: boolean): void {
  const signOutId = localStorage.getItem(SIGN_OUT_ITEM)
  if (signOutId) sessionStorage.setItem(SIGN_OUT_ITEM, signOutId)
  else sessionStorage.removeItem(SIGN_OUT_ITEM)
  const storage = remember ? localStorage : sessionStorage
  storage.setItem(KEY_ITEM, key)
}

export function removeKey(key: string): void {
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(KEY_ITEM) === key) storage.removeItem(KEY_ITEM)
  }
}

/** Also invalidates the keys of other tabs, including suspended ones. */
export function removeAllKeys(): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY_ITEM)
  localStorage.setItem(SIGN_OUT_ITEM, String(Date.now()))
}
