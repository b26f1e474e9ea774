// The grid's settings and corrections are in localStorage, under a hash of the API key, so that accounts don't share them.
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js'
import { attempt, memoize, omit } from 'es-toolkit'
import type { DocumentEntry } from '../document-entry.ts'
import { getStoredKey } from '../key-storage.ts'
import type { Correction, Corrections } from './cells.ts'
import { createColumnSet, type GridSettings, QUESTIONS } from './columns.ts'

/** By document id. A locked PDF's text is never written to the device. */
const lockedCorrections = new Map<string, Corrections>()

const hashKey = memoize((key: string) => bytesToHex(sha256(utf8ToBytes(key))).slice(0, 16))

/** Returns the defaults if the stored settings are missing or invalid. */
export function loadSettings(): GridSettings {
  const settings = readItem('settings') as GridSettings
  const [error] = attempt(() => createColumnSet(settings))
  return error ? { selection: QUESTIONS, questions: [] } : settings
}

export function saveSettings(settings: GridSettings): void {
  localStorage.setItem(getItemName('settings'), JSON.stringify(settings))
}

export function loadCorrections({ id }: DocumentEntry): Corrections {
  return (id && (lockedCorrections.get(id) ?? (readItem(`corrections/${id}`) as Corrections | null))) || {}
}

/** An undefined `correction` removes it. The item is read first, since another tab may have changed it. */
export function saveCorrection(entry: DocumentEntry, cellKey: string, correction: Correction | undefined): void {
  const corrections = { ...omit(loadCorrections(entry), [cellKey]), ...(correction && { [cellKey]: correction }) }
  if (Object.keys(corrections).length === 0) deleteCorrections(entry.id!)
  else if (entry.info?.locked) lockedCorrections.set(entry.id!, corrections)
  else localStorage.setItem(getItemName(`corrections/${entry.id}`), JSON.stringify(corrections))
}

export function deleteCorrections(id: string): void {
  lockedCorrections.delete(id)
  localStorage.removeItem(getItemName(`corrections/${id}`))
}

export function hasStoredCorrections(): boolean {
  return lockedCorrections.size > 0 || listItemNames('corrections/').length > 0
}

export function clearGridStorage(): void {
  for (const name of listItemNames('')) localStorage.removeItem(name)
}

function getItemName(suffix: string): string {
  return `pinpage-grid/${hashKey(getStoredKey() ?? '')}/${suffix}`
}

function listItemNames(prefix: string): string[] {
  return Object.keys(localStorage).filter((name) => name.startsWith(getItemName(prefix)))
}

/** Null if the item is missing or isn't JSON. */
function readItem(suffix: string): unknown {
  return attempt(() => JSON.parse(localStorage.getItem(getItemName(suffix)) ?? 'null'))[1]
}
