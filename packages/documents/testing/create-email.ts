import { burn, type Entry } from '@kenjiuno/msgreader/lib/Burner.js'
import { TypeEnum } from '@kenjiuno/msgreader/lib/Reader.js'
import type { SendMailOptions } from 'nodemailer'
import MailComposer from 'nodemailer/lib/mail-composer'

/** Streams and storages by name. */
type Storage = { [name: string]: Uint8Array | Storage }

export function createEml(options: SendMailOptions): Promise<Buffer> {
  const date = new Date('2026-02-02T09:12:00Z')
  return new MailComposer({ from: 'Zoë <desk@example.com>', subject: 'Your stay', date, ...options }).compile().build()
}

export function createMsg(body: string, attachment: { name: string; bytes: Uint8Array }): Uint8Array {
  // The writer ignores `byteOffset`, so it can't take a pooled Buffer.
  const encode = (text: string): Uint8Array => new Uint8Array(Buffer.from(text, 'utf16le'))
  const entries: Entry[] = []
  function addEntry(name: string, value: Uint8Array | Storage): number {
    const index = entries.length
    if (value instanceof Uint8Array)
      entries.push({ name, type: TypeEnum.DOCUMENT, length: value.length, binaryProvider: () => value })
    else {
      entries.push({ name, type: index === 0 ? TypeEnum.ROOT : TypeEnum.DIRECTORY, length: 0 })
      entries[index]!.children = Object.entries(value).map((child) => addEntry(...child))
    }
    return index
  }
  addEntry('Root Entry', {
    '__substg1.0_0037001F': encode('Your stay'),
    '__substg1.0_0C1A001F': encode('Zoë'),
    '__substg1.0_1000001F': encode(body),
    '__attach_version1.0_#00000000': {
      '__substg1.0_3707001F': encode(attachment.name),
      '__substg1.0_37010102': attachment.bytes,
    },
  })
  return burn(entries)
}
