import type { Page } from '../core/page.ts'
import type { ExtractedPage } from './extracted-page.ts'
import { analyseLayout } from './layout/analyse-layout.ts'
import { analyseSheetLayout } from './sheets/analyse-sheet-layout.ts'

export function layOutPage({ words, ...metadata }: ExtractedPage): Page {
  return { ...metadata, ...(metadata.source?.cells ? analyseSheetLayout(words, metadata) : analyseLayout(words)) }
}
