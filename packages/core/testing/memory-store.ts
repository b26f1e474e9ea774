import type { Store, StoredObject } from '../ports/store.ts'

export function createMemoryStore(): Store {
  const objects = new Map<string, StoredObject & { modified: Date }>()
  return {
    async get(key, range) {
      const stored = objects.get(key)
      return stored && { ...stored, bytes: stored.bytes.slice(range?.offset, range && range.offset + range.length) }
    },
    async put(key, bytes, condition) {
      const expected = condition && 'ifVersion' in condition ? condition.ifVersion : undefined
      if (condition && objects.get(key)?.version !== expected) return undefined
      const version = crypto.randomUUID()
      objects.set(key, { bytes: Uint8Array.from(bytes), version, modified: new Date() })
      return version
    },
    async *list(prefix, after = '') {
      for (const [key, { bytes, modified }] of [...objects].sort(([a], [b]) => (a < b ? -1 : 1))) {
        if (key.startsWith(prefix) && key > after) yield { key, size: bytes.length, modified }
      }
    },
    async delete(key) {
      objects.delete(key)
    },
  }
}
