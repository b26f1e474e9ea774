import { PinpageError } from '../core/errors.ts'
import type { IndexedDocument } from '../core/indexing/index-document.ts'
import { createDocumentNotFoundError } from '../core/storage/keys.ts'
import type { DocumentInfo } from '../service/document-info.ts'
import { getDocumentInfo, waitForDocument } from '../service/documents.ts'
import type { Service } from '../service/service.ts'
import type { Deadline } from '../service/waiting.ts'

export async function requireDocumentInfo(id: string, service: Service): Promise<DocumentInfo> {
  const info = await getDocumentInfo(id, service)
  if (!info) throw createDocumentNotFoundError()
  return info
}

/** Waits until the deadline for a document that is being indexed. */
export async function requireReadyDocument(
  id: string,
  password: string | undefined,
  service: Service,
  deadline: Deadline,
): Promise<IndexedDocument> {
  const document = await waitForDocument(id, { password }, service, deadline)
  if (document) return document
  throw new PinpageError('not_ready', 'The document is still being indexed.')
}
