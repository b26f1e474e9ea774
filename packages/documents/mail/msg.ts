import msgReader, { type FieldsData } from '@kenjiuno/msgreader'
import { decodeText } from '../../core/decode-text.ts'
import { formatMailbox, type Message } from './message.ts'

const MsgReader = msgReader.default

/** Reads Outlook's format for a saved message. */
export function parseMsg(bytes: Uint8Array): Message {
  const reader = new MsgReader(new Uint8Array(bytes).buffer)
  reader.parserConfig = { ansiEncoding: 'windows-1252' }
  const fields = reader.getFileData()
  if (fields.error) throw new Error(fields.error)
  const formatRecipients = (type: FieldsData['recipType']): string =>
    (fields.recipients ?? [])
      .filter(({ recipType = 'to' }) => recipType === type)
      .map(({ name, smtpAddress, email }) => formatMailbox(name, selectSmtpAddress(smtpAddress, email)))
      .join(', ')
  const html = fields.bodyHtml ?? (fields.html && decodeText(fields.html))
  return {
    headers: {
      From: formatMailbox(fields.senderName, selectSmtpAddress(fields.senderSmtpAddress, fields.senderEmail)),
      To: formatRecipients('to'),
      Cc: formatRecipients('cc'),
      Date: /^Date: (.+)/m.exec(fields.headers ?? '')?.[1] ?? fields.clientSubmitTime ?? fields.messageDeliveryTime,
      Subject: fields.subject,
    },
    text: fields.body,
    html,
    hasUnreadBody: fields.body === undefined && !html && fields.compressedRtf !== undefined,
    attachments: (fields.attachments ?? []).map((attachment, index) => {
      // A link or an OLE object has no file.
      const file =
        attachment.innerMsgContent || attachment.dataId !== undefined ? reader.getAttachment(attachment) : undefined
      return {
        name: file?.fileName || attachment.fileNameShort || attachment.name || `attachment ${index + 1}`,
        bytes: file?.content,
        isInline: attachment.attachmentHidden,
      }
    }),
  }
}

/** An Exchange account's address is an X.500 path, which Outlook doesn't display. */
function selectSmtpAddress(...addresses: (string | undefined)[]): string | undefined {
  return addresses.find((address) => address?.includes('@'))
}
