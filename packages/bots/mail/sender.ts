/** `raw` is a whole MIME message. `from` and `to` are bare addresses, for its envelope. */
export type OutgoingMail = { from: string; to: string; raw: Uint8Array }

/** Returns the service's id for the message, if the service replaces the Message-ID header with it, as SES does. */
export type MailSender = { send(mail: OutgoingMail): Promise<string | undefined> }
