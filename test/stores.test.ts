import { expect, test } from 'vitest'
import { createStoredSource } from '../packages/core/storage/documents.ts'
import { FORMAT_VERSION, readManifest } from '../packages/core/storage/manifest.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { findKeyTenant } from '../packages/service/api-keys.ts'
import { loadSnapshots, restoreSnapshot } from './testing/store-snapshots.ts'

const snapshots = await loadSnapshots()

test('a snapshot of the current format exists', () => {
  expect(snapshots).toHaveProperty(`format-${FORMAT_VERSION}`)
})

// The slow suite asks them questions too.
test.each(Object.entries(snapshots))(
  'the keys, manifests and sources of the snapshot %s are read',
  async (_, snapshot) => {
    const store = await restoreSnapshot(snapshot, createMemoryStore())
    expect(await findKeyTenant(snapshot.metadata.key, store)).toBe('acme')
    expect(await findKeyTenant(snapshot.metadata.revokedKey, store)).toBeUndefined()
    const names: unknown[] = []
    for (const key of Object.keys(snapshot.objects).filter((key) => key.endsWith('/manifest.json'))) {
      const [tenant, , id] = key.split('/') as [string, string, string]
      await createStoredSource(id, { store, tenant }).bytes()
      names.push((await readManifest(id, { store, tenant }))?.name)
    }
    expect(names.sort()).toEqual(['dropped.pdf', 'local.pdf', 'locked.pdf', 'mailed.pdf', 'shared.pdf'])
  },
)
