import type { Attachment } from '../attachments/attachment.ts'

export type Message = {
  /** Display values, by header name. */
  headers: Record<'From' | 'To' | 'Cc' | 'Date' | 'Subject', string | undefined>
  text?: string
  html?: string
  attachments: Attachment[]
  /** The body exists only as RTF, which isn't read. */
  hasUnreadBody?: boolean
}

export function formatMailbox(name: string | undefined, address: string | undefined): string {
  return name && address && name !== address ? `${name} <${address}>` : name || address || ''
}
