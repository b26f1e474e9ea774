import { join } from 'node:path'
import envPaths from 'env-paths'
import { createClient, type DocumentInfo } from '../api/client/index.ts'
import { addCitationSources, addEvidenceSources } from '../core/citation-sources.ts'
import { DEFAULT_RESULT_LIMIT } from '../core/collections/result-limits.ts'
import { HIGHLIGHT_EDGE, locatePage } from '../core/indexing/render-page.ts'
import { concatTables } from '../core/tables/table.ts'
import { createDirectoryStore } from '../local/directory-store.ts'
import type { IndexedFile, Pinpage } from '../local/pinpage.ts'
import { getInputPaths, withInput } from '../local/read-input.ts'
import { showProgress } from './output.ts'
import { openRemoteCollection } from './remote-collection.ts'

export function createRemoteBackend(url: string): Pick<Pinpage, 'open' | 'openCollection' | 'close'> {
  const client = createClient({ url, key: process.env.PINPAGE_KEY || undefined })
  const onProgress = ({ progress }: DocumentInfo): void =>
    showProgress({ task: 'Indexing', ...progress, unit: 'pages' })
  return {
    async open(inputs, { password, signal } = {}) {
      const files: IndexedFile[] = []
      for (const input of [inputs].flat()) {
        const {
          id,
          pageCount = 0,
          cached,
          warnings,
        } = await withInput(input, (bytes, name) => client.upload(bytes, { name, password, onProgress, signal }))
        files.push({ id, pageCount, cached, warnings })
      }
      return {
        files,
        async ask(question, options) {
          const [ids, paths] = [files.map(({ id }) => id), getInputPaths(inputs)]
          // The server has each document's name from its first upload, and not its path.
          return addCitationSources(
            await client.ask(ids, question, { ...options, password }),
            files.map((file, index) => ({ ...file, name: paths[index] })),
          )
        },
        async extract(schema, options) {
          const [ids, paths] = [files.map(({ id }) => id), getInputPaths(inputs)]
          return addEvidenceSources(
            await client.extract(ids, schema, { ...options, password }),
            files.map((file, index) => ({ ...file, name: paths[index] })),
          )
        },
        async search(query, options) {
          const paths = getInputPaths(inputs)
          const loading = files.map(async ({ id }, index) =>
            (await client.search(id, query, { ...options, password })).map((result) => ({
              ...result,
              file: paths[index],
            })),
          )
          const results = (await Promise.all(loading)).flat().sort((a, b) => b.score - a.score)
          return results.slice(0, options?.limit ?? DEFAULT_RESULT_LIMIT)
        },
        async getTables(options) {
          const loading = files.map(async ({ id, pageCount }) => ({
            pageCount,
            tables: await client.getTables(id, { ...options, password }),
          }))
          return concatTables(await Promise.all(loading))
        },
        async highlight({ page, boxes }) {
          const { document, page: localPage } = locatePage(
            files.map((manifest) => ({ manifest })),
            page,
          )
          const image = await client.pageImage(document.manifest.id, localPage, {
            size: HIGHLIGHT_EDGE,
            format: 'png',
            highlights: boxes,
            password,
          })
          return new Uint8Array(await image.arrayBuffer())
        },
      }
    },
    openCollection(paths, options) {
      // Not `PINPAGE_STORE`, which may be a bucket that a client has no access to.
      const cacheStore = createDirectoryStore(join(envPaths('pinpage', { suffix: '' }).cache, 'file-ids'))
      return openRemoteCollection(paths, { ...options, client, cacheStore })
    },
    close: async () => {},
  }
}
