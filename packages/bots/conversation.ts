import { encodeJson } from '../core/bytes.ts'
import type { Engine } from '../core/engine.ts'
import { type Turn, trimHistory } from '../core/history.ts'
import { putInDocument } from '../core/storage/documents.ts'
import { getDocumentPrefix } from '../core/storage/keys.ts'
import { hashIds, readRecord } from './records.ts'

/** A message's position in a Slack or email thread. */
export type Conversation = { threadId: string; messageId: string }
type StoredTurn = Turn & { messageId: string }

/** The thread's turns on a document, without those of an earlier delivery of the same message. */
export async function loadTurns(documentId: string, conversation: Conversation, engine: Engine): Promise<StoredTurn[]> {
  const turns = await readRecord<StoredTurn[]>(engine.store, await getTurnsKey(documentId, conversation, engine))
  return (turns ?? []).filter(({ messageId }) => messageId !== conversation.messageId)
}

/** The record quotes the document, so it is stored under the document's prefix and deleted with it. */
export async function saveTurns(
  documentId: string,
  conversation: Conversation,
  turns: readonly Turn[],
  engine: Engine,
): Promise<void> {
  const stored = trimHistory(turns).map((turn) => ({ messageId: conversation.messageId, ...turn }))
  await putInDocument(documentId, await getTurnsKey(documentId, conversation, engine), encodeJson(stored), engine)
}

async function getTurnsKey(documentId: string, { threadId }: Conversation, { tenant }: Engine): Promise<string> {
  return `${getDocumentPrefix(tenant, documentId)}conversations/${await hashIds(threadId)}.json`
}
