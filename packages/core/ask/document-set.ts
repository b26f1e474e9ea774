import { memoize, range } from 'es-toolkit'
import { sha256Hex } from '../bytes.ts'
import type { Engine } from '../engine.ts'
import { createDocumentFile, type DocumentFile } from '../indexing/document-file.ts'
import type { IndexedDocument } from '../indexing/index-document.ts'
import { loadPage } from '../indexing/page-parts.ts'
import { locatePage } from '../indexing/render-page.ts'
import { loadSearchIndex, type PageSummary, type SearchIndex } from '../indexing/search-index.ts'
import { type LanguageAnalyzer, loadAnalyzer } from '../languages/analyzer.ts'
import type { NumberedPage, Page } from '../page.ts'
import type { RenderOptions } from '../ports/opener.ts'
import { type ContinuedTable, loadPageTables } from '../tables/load-page-tables.ts'
import { mergeTableFields } from '../tables/table-fields.ts'
import { findLabelledPage } from '../text/page-labels.ts'
import { parsePageRanges } from '../text/page-ranges.ts'
import { type Conventions, inferConventions } from '../values/conventions.ts'
import { localizeIndex } from './localize-index.ts'

export type DocumentSetEntry = IndexedDocument & { file: DocumentFile; index: SearchIndex; pageOffset: number }

/** One or more documents treated as one, with pages numbered from 1 across them. */
export type DocumentSet = {
  id: string
  entries: DocumentSetEntry[]
  /** The pages that the question applies to, in order. */
  selectedPages: number[]
  /** Whether no document is in English. */
  isOtherLanguage: boolean
  /** If `isOtherLanguage`: the first document's analyzer. Every entry's index then has its terms. */
  analyzer?: LanguageAnalyzer
  getPageSummary(pageNumber: number): PageSummary
  /** The page whose printed number is `label`. Joined documents are numbered across them, so they have none. */
  findLabelledPage(label: string): number | undefined
  loadPage(pageNumber: number): Promise<NumberedPage>
  /** The tables of a page that `loadPage` has returned. */
  getTables(pageNumber: number): ContinuedTable[]
  renderPage(pageNumber: number, options: RenderOptions): Promise<Uint8Array>
  /** The number and date conventions of the document that contains the page. */
  getConventions(pageNumber: number): Conventions
}

const conventionsCache = new WeakMap<SearchIndex['passages'], Conventions>()

/** Calls `use` with `documents` as a set. A file is opened only if a page must be rendered or parsed again. */
export async function withDocumentSet<Result>(
  documents: readonly IndexedDocument[],
  pages: string | undefined,
  engine: Engine,
  use: (documentSet: DocumentSet) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  const files = documents.map(({ manifest, ...access }) =>
    createDocumentFile(manifest.id, engine, { ...access, pageCount: manifest.pageCount }),
  )
  try {
    const languages = documents.map(({ manifest }) => manifest.otherLanguage)
    const analyzer = languages[0] && languages.every(Boolean) ? await loadAnalyzer(languages[0]) : undefined
    const searchIndexes = await Promise.all(
      files.map(async (file) => {
        const index = await loadSearchIndex(file, engine)
        return analyzer ? localizeIndex({ file, index, analyzer }, { engine, signal }) : index
      }),
    )
    let pageCount = 0
    const entries = documents.map((document, index) => {
      const pageOffset = pageCount
      pageCount += document.manifest.pageCount
      return { ...document, file: files[index]!, index: searchIndexes[index]!, pageOffset }
    })
    const id = files.length === 1 ? files[0]!.id : await sha256Hex(files.map((file) => file.id).join(''))
    const selectedPages = pages === undefined ? range(1, pageCount + 1) : parsePageRanges(pages, pageCount)
    return await use(createDocumentSet({ id, entries, selectedPages, analyzer }, engine))
  } finally {
    await Promise.all(files.map((file) => file.close()))
  }
}

function createDocumentSet(
  contents: Pick<DocumentSet, 'id' | 'entries' | 'selectedPages' | 'analyzer'>,
  engine: Engine,
): DocumentSet {
  const { entries } = contents
  const pageTables = new Map<number, ContinuedTable[]>()
  return {
    ...contents,
    isOtherLanguage: entries.every(({ manifest }) => manifest.otherLanguage),
    getPageSummary(pageNumber) {
      const { document, page } = locatePage(entries, pageNumber)
      return document.index.pages[page - 1]!
    },
    findLabelledPage: (label) => (entries.length === 1 ? findLabelledPage(entries[0]!.index.pages, label) : undefined),
    loadPage: memoize(async (pageNumber) => {
      const { document, page } = locatePage(entries, pageNumber)
      const loadStoredPage = (number: number): Promise<Page> =>
        loadPage(document.file, number, document.index.pages[number - 1]!, engine)
      const stored = await loadStoredPage(page)
      const tables = await loadPageTables(stored, page, loadStoredPage)
      pageTables.set(pageNumber, tables)
      return { ...stored, fields: mergeTableFields(stored, tables), number: pageNumber }
    }),
    getTables: (pageNumber) => pageTables.get(pageNumber) ?? [],
    async renderPage(pageNumber, options) {
      const { document, page } = locatePage(entries, pageNumber)
      return (await document.file.open()).render(page, options)
    },
    getConventions(pageNumber) {
      const { index, manifest } = locatePage(entries, pageNumber).document
      const conventions =
        conventionsCache.get(index.passages) ??
        inferConventions(
          index.passages.map(({ text }) => text),
          manifest.otherLanguage,
        )
      conventionsCache.set(index.passages, conventions)
      return conventions
    },
  }
}
