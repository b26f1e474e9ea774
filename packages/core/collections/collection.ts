import type { Engine } from '../engine.ts'
import { type IndexedDocument, reopenDocument } from '../indexing/index-document.ts'
import type { Manifest } from '../storage/manifest.ts'
import { addDocuments, ensureTable } from './update-index.ts'

/** Documents of one tenant that are asked or searched together. */
export type Collection = {
  /** Undefined for every document of the tenant. */
  ids?: readonly string[]
  /** Brings the index up to date for these documents. */
  updateIndex(signal?: AbortSignal): Promise<void>
  /** Indexes an unlocked document again if its features are outdated. Undefined if it has been deleted. */
  openDocument(id: string): Promise<IndexedDocument | undefined>
  /** The path or name that results show. */
  getFileName(manifest: Manifest): string | undefined
}

export type CollectionDocument = IndexedDocument & { file?: string }

/** A collection of exactly `members`, which adds them to the index when it first needs it. */
export function createFixedCollection(
  members: readonly Pick<CollectionDocument, 'manifest' | 'file'>[],
  engine: Engine,
): Collection {
  // A file with the same bytes as an earlier one is the same document.
  const byId = new Map(members.toReversed().map((member) => [member.manifest.id, member]))
  const manifests = Array.from(byId.values(), ({ manifest }) => manifest).reverse()
  let indexedGeneration: string | undefined
  return {
    ids: manifests.map(({ id }) => id),
    async updateIndex(signal) {
      const generation = await ensureTable(engine)
      if (generation === indexedGeneration) return
      await addDocuments(manifests, engine, signal)
      await engine.collectionIndex.optimize({ tenant: engine.tenant })
      indexedGeneration = generation
    },
    openDocument: (id) => reopenDocument(id, engine),
    getFileName: ({ id, name }) => byId.get(id)?.file ?? name,
  }
}
