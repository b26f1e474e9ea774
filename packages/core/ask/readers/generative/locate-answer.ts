import { maxBy, range } from 'es-toolkit'
import type { Span } from '../../../page.ts'
import { quoteSpan, trimAnswer } from '../../../text/answer-text.ts'
import { findText } from '../../../text/find-text.ts'
import { findEntities } from '../../../values/entities.ts'
import { type Location, locateSpan } from '../../candidate.ts'
import { expandToEntities } from '../passages/expand-span.ts'
import type { Window } from './render-window.ts'

/** Words of a page. `windowSpan` is where `span` lies in the window. */
export type LocatedText = Location & { span: Span; text: string; windowSpan: Span }

const MAX_PARTS = 6
// A currency sign or a unit may be a word of its own, this close to its figure.
const ENTITY_MARGIN = 3

/** The page words that a span of the window covers, if they are consecutive and it starts and ends on them. */
export function locateWindowSpan({ positions }: Window, windowSpan: Span): LocatedText | undefined {
  const [first, last] = [positions[windowSpan.from], positions[windowSpan.to - 1]]
  const wordCount = positions.slice(windowSpan.from, windowSpan.to).filter(Boolean).length
  if (!first || last?.page !== first.page || last.index - first.index !== wordCount - 1) return undefined
  const { page } = first
  // An entity never crosses a cell boundary, although "$" in the next cell looks like its currency.
  const [firstCell, lastCell] = [first, last].map(({ index }) => page.cells.find(({ to }) => to > index)!)
  const from = Math.max(firstCell!.from, first.index - ENTITY_MARGIN)
  const nearby = page.words.slice(from, Math.min(lastCell!.to, last.index + 1 + ENTITY_MARGIN))
  const entities = findEntities(nearby.map(({ text }) => text))
    .filter(({ kind }) => kind === 'amount' || kind === 'percentage')
    .map((entity) => ({ from: from + entity.from, to: from + entity.to }))
  return { ...locateSpan(page, expandToEntities({ from: first.index, to: last.index + 1 }, entities)), windowSpan }
}

/** Every place where the window has `text`: as whole words, or else within a word, or else in parts on several lines. */
export function locateAnswer(text: string, window: Window): LocatedText[] {
  const wholeWords = locateWords(text, window)
  if (wholeWords.length > 0) return wholeWords
  const withinWords = locateWithinWords(text, window)
  return withinWords.length > 0 ? withinWords : locateParts(text, window)
}

export function locateWords(text: string, window: Window): LocatedText[] {
  const pageWords = window.words.map((word, index) => (window.positions[index] ? word : ''))
  return findText(text, pageWords).flatMap((span) => locateWindowSpan(window, span) ?? [])
}

/** Such as "USD" in "USD1,200", or "4410" in "Ref:4410". A figure is never cut, and never loses its sign. */
function locateWithinWords(text: string, window: Window): LocatedText[] {
  const before = /^\d/.test(text)
    ? String.raw`(?<=[\p{L}:#]|\p{L}[./])`
    : /^\p{L}/u.test(text)
      ? String.raw`(?<!\p{L})`
      : ''
  const after = /\d$/.test(text) ? String.raw`(?![.,]?\d)` : /\p{L}$/u.test(text) ? String.raw`(?!\p{L})` : ''
  const pattern = new RegExp(`${before}${RegExp.escape(text)}${after}`, 'u')
  const wordCount = text.split(' ').length
  return window.words.flatMap((_, from) => {
    const windowSpan = { from, to: from + wordCount }
    const located =
      pattern.test(window.words.slice(from, windowSpan.to).join(' ')) && locateWindowSpan(window, windowSpan)
    return located ? { ...located, text } : []
  })
}

/** Such as an address whose lines alternate with another column's. Each part is the longest match after the last. */
function locateParts(text: string, window: Window): LocatedText[] {
  const parts: LocatedText[] = []
  let words = text.split(' ')
  while (words.length > 0) {
    const previous = parts.at(-1)
    const matches = range(words.length).flatMap((index) => {
      const part = locateWords(words.slice(0, index + 1).join(' '), window).find(
        ({ page, span }) =>
          !previous ||
          (page === previous.page &&
            span.from >= previous.span.to &&
            page.cells.some(({ from }) => from === span.from)),
      )
      return part ? { part, wordCount: index + 1 } : []
    })
    const longest = maxBy(matches, ({ wordCount }) => wordCount)
    if (!longest || parts.push(longest.part) > MAX_PARTS) return []
    words = words.slice(longest.wordCount)
  }
  const [first, ...rest] = parts
  const joined = trimAnswer(parts.map(({ page, span }) => quoteSpan(page, span)).join(' '))
  return [{ ...first!, below: rest.map(({ span }) => span), text: joined }]
}
