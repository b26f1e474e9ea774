import { afterAll, test } from 'vitest'
import { createEngine } from '../packages/core/engine.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { createLocalEngine } from '../packages/local/engine.ts'
import { expectSampleStore } from './testing/read-sample-store.ts'
import { writeSampleStore } from './testing/sample-store.ts'
import { createSnapshot, loadSnapshots, saveSnapshot } from './testing/store-snapshots.ts'

const local = await createLocalEngine({ mode: 'fast', workers: 1 })
afterAll(local.close)

test('a store that this release writes opens, with its own fingerprints and with others', async () => {
  const engine = createEngine({ ...local.engine, store: createMemoryStore() })
  const snapshot = await createSnapshot(engine.store, await writeSampleStore(engine, local.settings))
  const opener = { ...engine.opener, getFingerprint: async () => 'another' }
  await expectSampleStore(snapshot, local)
  await expectSampleStore(snapshot, { ...local, engine: { ...engine, opener } })
  if (process.env.KEEP_STORE) await saveSnapshot(process.env.KEEP_STORE, snapshot)
})

test.each(Object.entries(await loadSnapshots()))('the snapshot %s opens', (_, snapshot) =>
  expectSampleStore(snapshot, local),
)
