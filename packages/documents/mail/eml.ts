import PostalMime, { type Address } from 'postal-mime'
import { formatMailbox, type Message } from './message.ts'

/** A digital signature holds no content. */
const SIGNATURE_TYPE = /^application\/((x-)?pkcs7|pgp)-signature$/

export async function parseEml(bytes: Uint8Array): Promise<Message> {
  const email = await PostalMime.parse(bytes, { forceRfc822Attachments: true })
  return {
    headers: {
      From: formatAddresses(email.from && [email.from]),
      To: formatAddresses(email.to),
      Cc: formatAddresses(email.cc),
      // As written, since `email.date` is converted to UTC, which can change the day.
      Date: email.headers.find(({ key }) => key === 'date')?.value,
      Subject: email.subject,
    },
    text: email.text,
    html: email.html,
    attachments: email.attachments
      .filter(({ mimeType }) => !SIGNATURE_TYPE.test(mimeType))
      .map(({ filename, content, disposition, related, mimeType }, index) => ({
        name: filename || `attachment ${index + 1}`,
        bytes: new Uint8Array(content as ArrayBuffer),
        isInline: mimeType.startsWith('image/') && (disposition !== 'attachment' || related),
      })),
  }
}

function formatAddresses(addresses: readonly Address[] = []): string {
  return addresses
    .flatMap((address) => address.group ?? [address])
    .map(({ name, address }) => formatMailbox(name, address))
    .join(', ')
}
