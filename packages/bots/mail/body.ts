import { compile } from 'html-to-text'
import type { Email } from 'postal-mime'
import { tokenize } from '../../core/text/terms.ts'
import { SIGN_OFF } from '../questions/phrases.ts'
import { extractQuestions } from '../questions/questions.ts'

/** The sender's own text, and the text of a message that they forwarded below it. */
export type Body = { own: string; forwarded: string }

const MAX_HTML_CHARACTERS = 500_000
const MAX_LINES = 2000
const MAX_LINE_CHARACTERS = 5000
const MAX_NAME_WORDS = 4

const FORWARD = /^(?:-+ ?forwarded message ?-+|begin forwarded message:)/i
const HISTORY =
  /^(?:-{2,} ?(?:original message|ursprüngliche nachricht|message d'origine|mensaje original) ?-{2,}|_{20,})$/i
const FROM_FIELD = /^\*?(?:from|von|de|da|van|från|fra) ?:/i
const OTHER_FIELD = /^\*?\p{L}[\p{L}-]{0,15} ?:/u
const ATTRIBUTION =
  /^(?:on|am|le|el|il|op) .{0,60}\d.{0,200}\b(?:wrote|schrieb|écrit|escribió|scritto|schreef)(?: .{0,200})?:$/i
const SIGNATURE =
  /^(?:--|—|sent (?:from|with|via) .{1,40}|get outlook for .*|(?:tel|phone|mobile|cell|[mt])[.:]* [+(\d][\d ().-]{6}.*)$/i

const htmlToText = compile({
  wordwrap: false,
  limits: { maxDepth: 200 },
  selectors: [
    { selector: 'a', options: { ignoreHref: true } },
    { selector: 'hr', format: 'skip' },
    ...['tr', 'td', 'th'].map((selector) => ({ selector, format: 'block' })),
    ...['h1', 'h2', 'h3'].map((selector) => ({ selector, options: { uppercase: false } })),
    ...['img', '.gmail_signature', '.moz-signature', '#Signature'].map((selector) => ({ selector, format: 'skip' })),
  ],
})

export function parseBody({ text, html = '', from }: Pick<Email, 'text' | 'html' | 'from'>): Body {
  const plain = text?.trim() ? text : htmlToText(html.slice(0, MAX_HTML_CHARACTERS))
  const lines = plain.split(/\r\n|[\r\n]/, MAX_LINES).map((line) =>
    line
      .slice(0, MAX_LINE_CHARACTERS)
      .replace(/\[(?:cid|image):[^\]]{0,200}\]/g, '')
      .trim(),
  )
  const [own, history] = splitHistory(lines)
  // The forwarded text follows the history's first block of header fields, with one level of quoting removed.
  const unquotedHistory = history.map((line) => line.replace(/^> ?/, ''))
  const start = unquotedHistory.findIndex((line, index) => !line && OTHER_FIELD.test(unquotedHistory[index - 1] ?? ''))
  return {
    own: stripSignature(own, `${from?.name ?? ''} ${from?.address?.split('@')[0] ?? ''}`).join('\n'),
    forwarded: start < 0 ? '' : stripSignature(splitHistory(unquotedHistory.slice(start))[0], '').join('\n'),
  }
}

/** The sender's lines, including those between quoted lines, and the unquoted history that ends the message. */
function splitHistory(lines: readonly string[]): [own: string[], history: string[]] {
  const own: string[] = []
  for (let index = 0; index < lines.length; index++) {
    const [line, next = ''] = [lines[index]!, lines[index + 1]]
    const isHeaderBlock = FROM_FIELD.test(line) && OTHER_FIELD.test(next)
    if (isHeaderBlock || HISTORY.test(line) || FORWARD.test(line.replace(/^> ?/, ''))) return [own, lines.slice(index)]
    // "On Monday, … wrote:" is often wrapped.
    const attribution = [line, `${line} ${next}`].findIndex((text) => ATTRIBUTION.test(text))
    index += Math.max(attribution, 0)
    if (
      attribution >= 0 &&
      !lines
        .slice(index + 1)
        .find(Boolean)
        ?.startsWith('>')
    )
      break
    own.push(attribution >= 0 || line.startsWith('>') ? '' : line)
  }
  return [own, []]
}

/** Keeps a postscript, and what follows an opening "Thanks!" */
function stripSignature(lines: readonly string[], sender: string): string[] {
  const names = new Set(tokenize(sender))
  const isName = (words: string[]): boolean => words.length > 0 && words.every((word) => names.has(word))
  const end = lines.findIndex((line, index) => {
    if (SIGNATURE.test(line)) return true
    if (isName(tokenize(line)))
      return !line.endsWith('?') && (index === 0 || !/^\p{Ll}/u.test(line) || !lines[index - 1])
    return SIGN_OFF.test(line) && !isSentence(line) && !isSentence(lines.slice(index + 1).find(Boolean) ?? '')
  })
  if (end < 0) return [...lines]
  const postscript = lines.findIndex((line, index) => index > end && /^p\.?s\b/i.test(line))
  const after = postscript < 0 ? [] : [...lines.slice(postscript), '']
  return [...lines.slice(0, end), '', ...after.slice(0, after.indexOf(''))]
}

function isSentence(line: string): boolean {
  const isProse = line.split(' ').length > MAX_NAME_WORDS && /[\p{Ll}\d][.!:]$/u.test(line) && !SIGN_OFF.test(line)
  return isProse || extractQuestions(line).length > 0
}
