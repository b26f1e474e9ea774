import type { PositionedWord } from '../positioned-word.ts'
import { UNKNOWN } from './decode-glyphs.ts'

const NUMBER = /^[^\p{L}]*\p{N}[^\p{L}]*$/u
const CASED_LIKE_A_WORD = /^(?:\p{Lu}?\p{Ll}+|\p{Lu}+|(?:\p{Lu}\p{Ll}+){2,3})$/u
const UNPRONOUNCEABLE = /^[b-df-hj-np-tv-xz]{3,}$|[b-df-hj-np-tv-xz]{5}|q[^u]/i

/** A token of any language: letters, perhaps with an apostrophe or a hyphen inside and punctuation around. */
function looksLikeWord(token: string): boolean {
  if (/[\p{Lo}]/u.test(token)) return true
  const core = /^[\p{P}$]{0,2}(\p{L}[\p{L}\p{M}\p{N}'’./&@_:-]*)\p{P}{0,3}$/u.exec(token)?.[1]
  // A wrong encoding often turns every letter into an accented one.
  if (!core || /[À-ÿ]{4}/.test(core)) return false
  return core.match(/\p{L}+/gu)!.every((part) => CASED_LIKE_A_WORD.test(part) && !UNPRONOUNCEABLE.test(part))
}

/**
 * Whether the text may not be what the page shows, as when a font has the wrong character map or none.
 * OCR verifies the result, so a false positive costs only time.
 */
export function seemsGarbled(words: readonly PositionedWord[]): boolean {
  const step = Math.ceil(words.length / 200)
  const tokens = words
    .filter((_, index) => index % step === 0)
    .map((word) => word.text.slice(0, 40))
    .filter((text) => text.length >= 3)
  const unknown = tokens.filter((token) => token.split(UNKNOWN).length > token.length / 2 + 1).length
  if (unknown > 0.15 * tokens.length) return true
  const worded = tokens.filter((token) => !NUMBER.test(token) && !/^(.)\1+$/.test(token))
  const nonWordCount = worded.filter((token) => !looksLikeWord(token)).length
  return nonWordCount >= 5 && nonWordCount > 0.6 * worded.length && nonWordCount > 0.3 * tokens.length
}
