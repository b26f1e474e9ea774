import type { Header } from 'postal-mime'

// Comments and quoted strings can contain the sender's own text.
const COMMENT_OR_QUOTED = /\((?:[^()\\]|\\.)*\)|"(?:[^"\\]|\\.)*"/g

/**
 * Whether the receiving server authenticated `sender`'s domain, according to its Authentication-Results (RFC 8601).
 * Servers prepend headers, so only the first DMARC result counts: a later one may be the sender's own.
 * A message with no Received header came from a local file, and not through a server.
 */
export function isSenderAuthenticated(headers: readonly Header[], sender: string): boolean {
  if (!headers.some(({ key }) => key === 'received')) return true
  const result = headers
    .filter(({ key }) => key === 'authentication-results')
    .flatMap(({ value }) => value.toLowerCase().replace(COMMENT_OR_QUOTED, ' ').split(';'))
    .find((entry) => /^\s*dmarc\s*=/.test(entry))
  if (!result || !/^\s*dmarc\s*=\s*pass\b/.test(result)) return false
  const checkedDomain = /\bheader\.from\s*=\s*(\S+)/.exec(result)?.[1]
  return checkedDomain === undefined || sender.toLowerCase().endsWith(`@${checkedDomain}`)
}
