import { mapKeys, mapValues, median, range, round, sumBy } from 'es-toolkit'
import { createApp } from '../../packages/api/app.ts'
import { type Client, createClient } from '../../packages/api/client/index.ts'
import { MAX_LISTED_IDS } from '../../packages/api/collection-schemas.ts'
import { INDEX_TABLES_PREFIX } from '../../packages/core/collections/keys.ts'
import { KEYLESS_TENANT } from '../../packages/core/engine.ts'
import { PAGES_PER_PART } from '../../packages/core/indexing/page-parts.ts'
import { listDocuments } from '../../packages/core/storage/documents.ts'
import { getDocumentsPrefix } from '../../packages/core/storage/keys.ts'
import { createLocalEngine } from '../../packages/local/engine.ts'
import { startHttpServer } from '../../packages/remote/http-server.ts'
import { listEntries } from '../../packages/service/objects.ts'
import { type Service, scopeToTenant } from '../../packages/service/service.ts'
import { handleSweepIndex, updateTenantIndex } from '../../packages/service/tenant-index.ts'
import { measureMs } from './measure.ts'
import { createStoreLocation, type StoreKind, type StoreLocation } from './store-location.ts'
import { getInvoiceNumber, getInvoiceTotal, INVOICE_COUNT, storeCollection } from './stored-collection.ts'

type CollectionOptions = { fillerPageCount: number; storeKind: StoreKind; includesSweep: boolean }
type Figures = Record<string, number>

const QUERY_COUNT = 10
// They load the models, and keep the JIT compiler's work out of the first collection's times.
const WARM_UP_QUERY_COUNT = 5
const MEMORY_SAMPLE_INTERVAL_MS = 100
const DEADLINE_SECONDS = 150

/** For each count of documents: the index's build, queries over HTTP in mode `fast`, and the sweep after a deletion. */
export async function benchmarkCollections(documentCounts: number[], options: CollectionOptions): Promise<void> {
  const { fillerPageCount, storeKind } = options
  if (!range(1, PAGES_PER_PART + 1).includes(fillerPageCount))
    throw new Error(`--document-pages must be within 1-${PAGES_PER_PART}, received ${fillerPageCount}.`)
  console.log(
    `Collections, on ${storeKind}. Times are medians of ${QUERY_COUNT} queries; the memory excludes the models.`,
  )
  const askTimesMs: number[] = []
  for (const documentCount of documentCounts) {
    await using location = await createStoreLocation(storeKind)
    // Each phase is printed when it ends, so that a run that is stopped keeps its figures.
    for await (const figures of measureCollection(Math.max(documentCount, INVOICE_COUNT), location, options)) {
      if (figures.askMs) askTimesMs.push(figures.askMs)
      console.log(JSON.stringify(figures))
    }
  }
  for (const [index, askMs] of askTimesMs.entries().drop(1)) {
    const ratio = round(askMs / askTimesMs[0]!, 2)
    console.log(`A question to ${documentCounts[index]} documents takes ${ratio} times one to ${documentCounts[0]}.`)
  }
}

async function* measureCollection(
  documentCount: number,
  location: StoreLocation,
  { fillerPageCount, includesSweep }: CollectionOptions,
): AsyncGenerator<Figures> {
  const local = await createLocalEngine({ store: location.path, mode: 'fast', deadlineSeconds: DEADLINE_SECONDS })
  // No job runs in the background, so each measurement has the machine to itself.
  const rootService: Service = { ...local, queue: { send: async () => undefined }, log: () => undefined }
  const service = scopeToTenant(rootService, KEYLESS_TENANT)
  const options = { port: 0, host: '127.0.0.1', drainTimeoutMs: 0, requestTimeoutMs: DEADLINE_SECONDS * 1000 }
  const server = await startHttpServer(createApp(rootService, { keyless: true }).fetch, options)
  try {
    const setupStartedAt = performance.now()
    const pages = await storeCollection(documentCount, fillerPageCount, service.engine)
    yield { documents: documentCount, pages, setupSeconds: round((performance.now() - setupStartedAt) / 1000, 1) }

    const deadline = { expiresAt: Number.POSITIVE_INFINITY, runInBackground: () => undefined }
    const build = await measureTask('build', [() => updateTenantIndex(service, deadline)], location)
    const indexMb = await measureStoredMb(INDEX_TABLES_PREFIX, service)
    const featuresMb = await measureStoredMb(getDocumentsPrefix(KEYLESS_TENANT), service)
    yield { ...build, pagesPerSecond: Math.round((1000 * pages) / build.buildMs!), indexMb, featuresMb }

    const client = createClient({ url: server.url })
    const ids = await Array.fromAsync(listDocuments(service.engine), ({ id }) => id)
    for (const [name, runQuery] of Object.entries(createQueries(client, ids))) {
      for (const index of range(WARM_UP_QUERY_COUNT)) await runQuery(QUERY_COUNT + index)
      const runs = range(QUERY_COUNT).map((index) => () => runQuery(index))
      yield await measureTask(name, runs, location)
    }

    if (!includesSweep) return
    await client.deleteDocument(ids[0]!)
    yield await measureTask('sweep', [() => handleSweepIndex({ kind: 'sweep-index' }, service)], location)
  } finally {
    await server.close()
    await local.close()
  }
}

async function measureStoredMb(prefix: string, { engine }: Service): Promise<number> {
  return round(sumBy(await listEntries(engine.store, prefix), ({ size }) => size) / 1e6, 1)
}

/** Each query takes the index of the invoice that it asks about. */
function createQueries(client: Client, ids: string[]): Record<string, (index: number) => Promise<unknown>> {
  async function askTotal(index: number, documents?: string[]): Promise<void> {
    const question = `What is the total due on invoice ${getInvoiceNumber(index)}?`
    const { answer } = await client.askCollection('all', question, { documents })
    if (answer !== getInvoiceTotal(index)) throw new Error(`Expected ${getInvoiceTotal(index)}, received ${answer}.`)
  }
  return {
    ask: askTotal,
    // A named collection and the command line filter the index by id.
    ...(ids.length <= MAX_LISTED_IDS && {
      askByIds: (index: number) => askTotal(WARM_UP_QUERY_COUNT + QUERY_COUNT + index, ids),
    }),
    search: (index) => client.searchCollection('all', `amount to pay of ${getInvoiceTotal(index)}`),
  }
}

/** The median time of `runs`, this process's peak RSS, and the mean number of S3 requests. Each key starts with `name`. */
async function measureTask(name: string, runs: (() => Promise<unknown>)[], location: StoreLocation): Promise<Figures> {
  const initialCounts = await location.countRequests()
  let peakBytes = 0
  const sampleMemory = (): void => {
    peakBytes = Math.max(peakBytes, process.memoryUsage.rss())
  }
  using _sampler = setInterval(sampleMemory, MEMORY_SAMPLE_INTERVAL_MS)
  const timesMs: number[] = []
  for (const run of runs) timesMs.push(await measureMs(run))
  sampleMemory()
  const requestCounts = mapValues(
    await location.countRequests(),
    (count, key) => (count - initialCounts[key]!) / runs.length,
  )
  const figures = { Ms: median(timesMs), PeakMb: peakBytes / 1e6, ...requestCounts }
  return mapKeys(mapValues(figures, Math.round), (_, key) => name + key)
}
