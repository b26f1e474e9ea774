import type { Engine } from '../engine.ts'
import { PinpageError } from '../errors.ts'
import type { RenderOptions } from '../ports/opener.ts'
import { createDocumentFile } from './document-file.ts'
import type { IndexedDocument } from './index-document.ts'

/** The longest edge of a citation's image, in pixels. */
export const HIGHLIGHT_EDGE = 1600

/** Renders `page`, which is numbered across `documents` as in an answer. */
export async function renderPage(
  documents: readonly IndexedDocument[],
  page: number,
  engine: Engine,
  options: RenderOptions,
): Promise<Uint8Array> {
  const { document, page: localPage } = locatePage(documents, page)
  await using file = createDocumentFile(document.manifest.id, engine, document)
  return await (await file.open()).render(localPage, options)
}

/** The document that contains `page`, and the page's number within it. */
export function locatePage<Document extends { manifest: { pageCount: number } }>(
  documents: readonly Document[],
  page: number,
): { document: Document; page: number } {
  let pageOffset = 0
  for (const document of documents) {
    if (page > pageOffset && page <= pageOffset + document.manifest.pageCount)
      return { document, page: page - pageOffset }
    pageOffset += document.manifest.pageCount
  }
  throw new PinpageError('not_found', `There is no page ${page}: the last page is ${pageOffset}.`)
}
