import { PAGES_PER_PART } from '../core/indexing/page-parts.ts'
import type { DocumentOpener, OpenFile } from '../core/ports/opener.ts'
import { createExtractor } from './extractor.ts'
import { getOpenerFingerprint } from './fingerprint.ts'
import { layOutPage } from './lay-out-page.ts'
import { DOCUMENT_LIMITS } from './limits.ts'
import { createOpenFileCache } from './open-file-cache.ts'
import { loadSource } from './pdf/share-pdf.ts'
import type { DocumentSettings } from './settings.ts'

/** Opens files on this machine. Its threads start on first use, and never keep an idle process alive. */
export function createOpener(settings: DocumentSettings): DocumentOpener & { close(): Promise<void> } {
  const extractor = createExtractor(settings)
  const cache = createOpenFileCache()
  return {
    getFingerprint: async () => getOpenerFingerprint(settings),
    async open(source, password) {
      const cacheKey = `${source.tenant}/${source.id}`
      const cached = cache.get(cacheKey)
      if (cached) return cached
      const { extractPage, size, isTypeset, ...extracted } = await extractor.open(await loadSource(source), password)
      const file: OpenFile = {
        ...extracted,
        readPage: async (page) => layOutPage(await extractPage(page)),
      }
      // Each part's job opens the file, which takes quadratic time in all if one opening takes linear time.
      const isSlowToOpen = size >= DOCUMENT_LIMITS.largeFileBytes || (isTypeset && file.pageCount > PAGES_PER_PART)
      // A locked file is never cached, since opening it is what verifies the password.
      return isSlowToOpen && !file.locked ? cache.add(cacheKey, file, size) : file
    },
    async close() {
      cache.clear()
      await extractor.close()
    },
  }
}
