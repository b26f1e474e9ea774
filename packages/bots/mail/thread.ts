import type { Engine } from '../../core/engine.ts'
import { PinpageError } from '../../core/errors.ts'
import { type IndexedDocument, indexBytes, reopenDocument } from '../../core/indexing/index-document.ts'
import { getTenantPrefix } from '../../core/storage/keys.ts'
import { hashIds, readRecord, writeRecord } from '../records.ts'
import type { SentFile } from '../report.ts'
import type { IncomingMail } from './incoming.ts'

/** Records of the previous release have no `threadId`. */
export type ThreadDocument = { name: string; id: string; threadId?: string }

/** A message's own attachments, or else the documents of the nearest earlier message in its thread. */
export async function resolveFiles(mail: IncomingMail, engine: Engine): Promise<SentFile[]> {
  const earlier = mail.attached.length > 0 ? [] : await loadThreadDocuments(mail.references, engine)
  const messageId = mail.messageId ?? crypto.randomUUID()
  const conversation = { threadId: earlier[0]?.threadId ?? messageId, messageId }
  if (earlier.length > 0)
    return earlier.map((document) => ({
      ...document,
      conversation,
      open: () => reopenThreadDocument(document, engine),
    }))
  const files = mail.attached.length > 0 ? mail.attached : mail.inline
  return files.map(({ name, bytes }) => ({ name, conversation, open: () => indexBytes(bytes, engine, { name }) }))
}

/** Lets a reply to the message with this id find its documents. The record is in the sender's own tenant. */
export async function saveThreadDocuments(
  messageId: string,
  documents: readonly ThreadDocument[],
  engine: Engine,
): Promise<void> {
  if (documents.length > 0) await writeRecord(engine.store, await getThreadKey(messageId, engine), documents)
}

async function loadThreadDocuments(references: readonly string[], engine: Engine): Promise<ThreadDocument[]> {
  // SES returns only the part of its Message-ID before the `@`.
  for (const id of references.toReversed().flatMap((id) => [id, id.slice(1, id.indexOf('@'))])) {
    const documents = await readRecord<ThreadDocument[]>(engine.store, await getThreadKey(id, engine))
    if (documents) return documents
  }
  return []
}

async function reopenThreadDocument({ id }: ThreadDocument, engine: Engine): Promise<IndexedDocument> {
  const document = await reopenDocument(id, engine)
  if (document) return document
  throw new PinpageError('not_found', 'I no longer have it. Please attach it again.')
}

async function getThreadKey(messageId: string, { tenant }: Engine): Promise<string> {
  return `${getTenantPrefix(tenant)}threads/${await hashIds(messageId)}.json`
}
