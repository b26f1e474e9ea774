import { partition } from 'es-toolkit'
import PostalMime, { type Attachment, type Email } from 'postal-mime'
import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import { deduplicateQuestions, extractQuestions, extractTopics, isAcknowledgement } from '../questions/questions.ts'
import { parseSingleAddress } from './addresses.ts'
import { classifyAttachments, getAttachmentBytes, type MailFiles } from './attachments.ts'
import { isAutomatedMail } from './automatic.ts'
import { parseBody } from './body.ts'
import { isSenderAuthenticated } from './dmarc.ts'

export type IncomingMail = MailFiles & {
  sender: string
  /** According to the headers. On AWS, SES's verdicts apply instead. */
  isAuthenticated: boolean
  /** The address that the message was delivered to, if it has one. */
  recipient?: string
  subject: string
  messageId?: string
  /** The ids of the thread's earlier messages, oldest first. */
  references: string[]
  questions: string[]
  /** Whether it is a reply with only thanks or a sign-off. */
  isAcknowledgement: boolean
}

const MAX_FORWARDING_DEPTH = 5
const MAX_REFERENCES = 30
const MAX_SUBJECT_CHARACTERS = 1000

const SUBJECT_PREFIXES = /^(?:(?:re|aw|sv|antw|fwd?|wg|tr)(?:\[\d+\])? ?: ?|\[[^\]]{1,30}\] ?)+/i
const REPLY_PREFIX = /^(?:\[[^\]]{1,30}\] ?)*(?:re|aw|sv|antw)(?:\[\d+\])? ?:/i
const FORWARD_PREFIX = /^(?:\[[^\]]{1,30}\] ?)*(?:fwd?|wg|tr) ?:/i

/** Undefined for a message that must get no reply. */
export async function readMail(raw: Uint8Array): Promise<IncomingMail | undefined> {
  const email = await parseMime(raw)
  const sender = parseSingleAddress(email.headers.filter(({ key }) => key === 'from').map(({ value }) => value))
  const subject = (email.subject ?? '').slice(0, MAX_SUBJECT_CHARACTERS).replace(/\s+/g, ' ').trim()
  if (!sender || hasNoReturnPath(raw) || isAutomatedMail(email.headers, sender, subject)) return undefined

  const { parts, enclosed } = await flattenAttachments(email, 0)
  const flattened = await classifyAttachments(parts)
  // An enclosed message is itself the document only if there is no other.
  const files =
    flattened.attached.length > 0
      ? flattened
      : { ...flattened, attached: (await classifyAttachments(email.attachments.filter(isMessage))).attached }
  const { own, forwarded } = parseBody(email)
  const references = [...new Set(parseMessageIds(`${email.references} ${email.inReplyTo}`))].slice(-MAX_REFERENCES)
  const forwardedTexts = [
    FORWARD_PREFIX.test(subject) ? forwarded : '',
    ...enclosed.map((inner) => parseBody(inner).own),
  ]
  return {
    ...files,
    sender,
    isAuthenticated: isSenderAuthenticated(email.headers, sender),
    recipient: parseSingleAddress([email.deliveredTo ?? email.to?.[0]?.address ?? '']),
    subject,
    messageId: parseMessageIds(email.messageId)[0],
    references,
    questions: selectQuestions(subject, own, forwardedTexts, files.attached.length > 0),
    isAcknowledgement: (references.length > 0 || REPLY_PREFIX.test(subject)) && (!own.trim() || isAcknowledgement(own)),
  }
}

/** The first non-empty list of: the sender's questions, their topics, the subject's questions, and forwarded questions. */
function selectQuestions(subject: string, own: string, forwardedTexts: readonly string[], hasFiles: boolean): string[] {
  const inSubject = extractQuestions(subject.replace(SUBJECT_PREFIXES, ''))
  // A reply's subject has been answered already, and a forwarded one is someone else's.
  const isReply = REPLY_PREFIX.test(subject)
  const isOwn = !isReply && !FORWARD_PREFIX.test(subject)
  const choices = [
    deduplicateQuestions([...(isOwn ? inSubject : []), ...extractQuestions(own)]),
    extractTopics(own),
    isReply && !hasFiles ? [] : inSubject,
    deduplicateQuestions(forwardedTexts.flatMap(extractQuestions)),
  ]
  return choices.find((questions) => questions.length > 0) ?? []
}

/** A message's attachments, with each enclosed message replaced by its own attachments. */
async function flattenAttachments(email: Email, depth: number): Promise<{ parts: Attachment[]; enclosed: Email[] }> {
  const [messages, parts] = partition(email.attachments, (part) => depth < MAX_FORWARDING_DEPTH && isMessage(part))
  const enclosed: Email[] = []
  for (const message of messages) {
    const inner = await parseMime(getAttachmentBytes(message))
    const innerParts = (await flattenAttachments(inner, depth + 1)).parts
    enclosed.push(inner)
    parts.push(...innerParts)
  }
  return { parts, enclosed }
}

function isMessage({ mimeType, filename }: Attachment): boolean {
  return mimeType === 'message/rfc822' || /\.eml$/i.test(filename ?? '')
}

async function parseMime(raw: Uint8Array): Promise<Email> {
  return PostalMime.parse(raw, { forceRfc822Attachments: true }).catch((cause: unknown) => {
    throw new PinpageError('damaged_file', `The message can't be read. ${getErrorMessage(cause)}.`, { cause })
  })
}

/** A mail server's pipe may start with the envelope's sender, as in an mbox file. A bounce has none. */
function hasNoReturnPath(raw: Uint8Array): boolean {
  return /^From (?:mailer-daemon|<>)/i.test(new TextDecoder().decode(raw.subarray(0, 20)))
}

function parseMessageIds(header = ''): string[] {
  return header.match(/<[!-;=?-~]{1,250}>/g) ?? []
}
