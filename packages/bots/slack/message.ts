import type { RichTextBlock, RichTextQuote, RichTextSection } from '@slack/web-api'
import type { Finding, Report } from '../report.ts'

export type SlackContent = { text: string; blocks: RichTextBlock[]; parse: 'none'; link_names: false }

type Style = { bold?: true; italic?: true }
type Line = { text: string; style?: Style; quoted?: true }

// Slack rejects a message whose `text` exceeds 4,000 characters, or whose blocks are several times that.
const MAX_TEXT_CHARACTERS = 3000
const MAX_CHARACTERS = { name: 200, question: 200, headline: 800, quote: 500, notes: 400 }
const WORD_JOINER = '\u2060'

export function createNoticeMessage(text: string): SlackContent {
  return createContent([[{ text }]])
}

export function createReportMessage({
  name,
  findings,
  notes,
}: Pick<Report, 'name' | 'findings' | 'notes'>): SlackContent {
  const title: Line = { text: truncateText(name, MAX_CHARACTERS.name), style: { italic: true } }
  const groups = findings.map((finding) => getFindingLines(finding, findings.length > 1))
  const [first = [], ...rest] = [...groups, notes.map((note) => ({ text: truncateText(note, MAX_CHARACTERS.notes) }))]
  return createContent([[title, ...first], ...rest].filter((lines) => lines.length > 0))
}

/** For a file's title and the like, which Slack shows outside any block. */
export function sanitizeText(text: string): string {
  return truncateText(text, MAX_CHARACTERS.name).replace(/[<>]/g, ' ')
}

function getFindingLines({ question, headline, place, quote, notes }: Finding, withQuestion: boolean): Line[] {
  const lines: Line[] = [
    { text: withQuestion ? truncateText(question, MAX_CHARACTERS.question) : '' },
    { text: truncateText(headline, MAX_CHARACTERS.headline), style: { bold: true } },
    { text: place ?? '' },
    { text: truncateText(quote ?? '', MAX_CHARACTERS.quote), quoted: true },
    {
      text: truncateText(
        notes.map((note) => truncateText(note, MAX_CHARACTERS.notes / 2)).join(' '),
        MAX_CHARACTERS.notes,
      ),
    },
  ]
  return lines.filter(({ text }) => text)
}

/** Rich text is shown as it is, so a document's `*`, `:smile:` or web address stays text. `text` is for notifications. */
function createContent(groups: readonly Line[][]): SlackContent {
  const summary = groups.flatMap((lines) => lines.map(({ text }) => text)).join('\n')
  const escaped = summary.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
  return {
    text: truncateText(escaped, MAX_TEXT_CHARACTERS),
    blocks: groups.map((lines) => ({ type: 'rich_text', elements: lines.map(createElement) })),
    parse: 'none',
    link_names: false,
  }
}

function createElement({ text, style, quoted }: Line): RichTextSection | RichTextQuote {
  // Entities aren't decoded here. The joiner is invisible, and disables `<!channel>` for any client that parses the text again.
  const sanitized = text.replace(/<(?=\S)/g, `<${WORD_JOINER}`)
  return {
    type: quoted ? 'rich_text_quote' : 'rich_text_section',
    elements: [{ type: 'text', text: sanitized, style }],
  }
}

function truncateText(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, '')}…`
}
