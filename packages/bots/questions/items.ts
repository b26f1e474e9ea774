import { BULLET, GREETING, OPENER, SIGN_OFF } from './phrases.ts'

/** A paragraph, a list entry or a line that stands alone, on one line. */
export type Item = { text: string; isListEntry: boolean }

const MAX_CHARACTERS = 20_000
const MAX_LINES = 500
// Mail clients wrap at 72 to 78 columns, so a wrapped line is this long unless a very long word follows it.
const WRAPPED_LENGTH = 55
// A list may also run on in one line: "Two things: 1) … 2) …"
const LINE_BREAK = /\r\n|[\r\n]|(?<=[?:]) (?=\(?\d{1,2}[.)] )/

/** Joins hard-wrapped lines, and preserves intentional line breaks. */
export function splitItems(text: string): Item[] {
  const items: Item[] = []
  let previous = ''
  for (const raw of text.slice(0, MAX_CHARACTERS).split(LINE_BREAK, MAX_LINES)) {
    const line = raw.replace(/\s+/g, ' ').trim()
    const current = items.at(-1)
    const words = line.replace(BULLET, '').replace(GREETING, '')
    if (current && !BULLET.test(line) && isContinuation(current.text, previous, line)) current.text += ` ${line}`
    else if (words) items.push({ text: words, isListEntry: BULLET.test(line) })
    previous = words && line
  }
  return items
}

function isContinuation(item: string, previous: string, line: string): boolean {
  if (!previous || !line || /[?!:]$/.test(previous) || SIGN_OFF.test(line)) return false
  if (!startsWithLowercase(line) && OPENER.test(line)) return false
  if (previous.length >= WRAPPED_LENGTH) return true
  if (startsWithLowercase(line) && !startsWithLowercase(item)) return true
  return OPENER.test(item) && !OPENER.test(line) && line.endsWith('?')
}

function startsWithLowercase(text: string): boolean {
  return /^\p{Ll}/u.test(text)
}
