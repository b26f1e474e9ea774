import { escape as escapeHtml } from 'es-toolkit'
import MailComposer from 'nodemailer/lib/mail-composer'
import type { Finding, Report } from '../report.ts'
import type { IncomingMail } from './incoming.ts'

type Role = 'file' | 'question' | 'answer' | 'quote' | 'note'
type Line = { role: Role; text: string }

export type ReplyContent = { reports: readonly Report[]; notices: readonly string[] }

const PLAIN_TEXT_FORMATTERS: Record<Role, (text: string) => string> = {
  file: (text) => `\n## ${text}`,
  question: (text) => `\n${text}`,
  answer: (text) => `  ${text}`,
  quote: (text) => `  "${text}"`,
  note: (text) => `  ${text}`,
}

// Mail clients drop style sheets. No colour is set, so that dark themes work.
const STYLES: Record<Role, string> = {
  file: 'margin:24px 0 0;padding-bottom:4px;border-bottom:1px solid #8886;font-weight:600',
  question: 'margin:16px 0 0',
  answer: 'margin:2px 0;font-size:18px;font-weight:600',
  quote: 'margin:4px 0;padding-left:10px;border-left:3px solid #f2c230',
  note: 'margin:4px 0;opacity:.75',
}

/** The reply as a MIME message, in plain text and HTML. */
export async function composeReply(
  mail: IncomingMail,
  { from, messageId }: { from: string; messageId: string },
  { reports, notices }: ReplyContent,
): Promise<Uint8Array> {
  const lines = reports.flatMap(getReportLines).map(({ role, text }) => ({ role, text: text.replace(/\s+/g, ' ') }))
  const plain = [...notices, ...lines.map(({ role, text }) => PLAIN_TEXT_FORMATTERS[role](text))]
  const html = [
    ...notices.map((notice) => `<p>${escapeHtml(notice)}</p>`),
    ...lines.map(({ role, text }) => `<p style="${STYLES[role]}">${escapeHtml(text)}</p>`),
  ]
  const composer = new MailComposer({
    from: { name: 'pinpage', address: from },
    to: { name: '', address: mail.sender },
    subject: /^re:/i.test(mail.subject) ? mail.subject : `Re: ${mail.subject || 'Your question'}`,
    messageId,
    inReplyTo: mail.messageId,
    references: [...mail.references, ...(mail.messageId ? [mail.messageId] : [])],
    headers: { 'Auto-Submitted': 'auto-replied', 'X-Auto-Response-Suppress': 'All' },
    // With bare line feeds, the encoder breaks short lines too.
    text: `${plain.join('\n').trim()}\n`.replaceAll('\n', '\r\n'),
    html: `<div style="font:15px/1.45 system-ui,sans-serif;max-width:640px">\n${html.join('\n')}\n</div>\n`,
    newline: 'windows',
  })
  return composer.compile().build()
}

function getReportLines({ name, findings, notes }: Report): Line[] {
  return [{ role: 'file', text: name }, ...createLines('note', notes), ...findings.flatMap(getFindingLines)]
}

function getFindingLines({ question, headline, place, quote, notes }: Finding): Line[] {
  return [
    ...createLines('question', [question]),
    ...createLines('answer', [headline]),
    ...createLines('note', [place]),
    ...createLines('quote', [quote]),
    ...createLines('note', notes),
  ]
}

function createLines(role: Role, texts: readonly (string | undefined)[]): Line[] {
  return texts.flatMap((text) => (text ? [{ role, text }] : []))
}
