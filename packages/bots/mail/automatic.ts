import type { Header } from 'postal-mime'

/** For each header, the values that mark mail as automatic, bulk, bounced or forged. RFC 3834 has the first two. */
const AUTOMATED_HEADER_VALUES: Record<string, RegExp> = {
  'auto-submitted': /^(?!no\b)/i,
  'return-path': /^(?:<\s*>)?$|^<?mailer-daemon\b/i,
  precedence: /bulk|list|junk|auto.?reply/i,
  'content-type': /^multipart\/report\b/i,
  'x-auto-response-suppress': /\b(?:all|autoreply)\b/i,
  'x-spam-flag': /^yes/i,
  'authentication-results': /\bdmarc=fail\b/i,
}
const AUTOMATED_HEADER_NAMES = /^(?:list-|mailing-list$|x-autoreply|x-autorespond|x-failed-recipients$)/
const AUTOMATED_SENDERS =
  /^(?:mailer-daemon|postmaster|(?:.*[-_.])?(?:no|do[-_.]?not)[-_.]?reply|bounces?)(?:[-+].*)?@/i
const AUTOMATED_SUBJECTS = /^(?:automatic reply|auto[- ]?reply|out of (?:the )?office(?: auto ?reply)?|undeliverable):/i

/** Whether a reply could start a loop, or reach someone who never wrote. */
export function isAutomatedMail(headers: readonly Header[], sender: string, subject: string): boolean {
  if (AUTOMATED_SENDERS.test(sender) || AUTOMATED_SUBJECTS.test(subject)) return true
  return headers.some(
    ({ key, value }) =>
      AUTOMATED_HEADER_NAMES.test(key) ||
      (Object.hasOwn(AUTOMATED_HEADER_VALUES, key) && AUTOMATED_HEADER_VALUES[key]!.test(value.trim())),
  )
}
