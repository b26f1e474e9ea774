import type { Heads } from '../../core/ports/heads.ts'
import { createHeads } from '../../heads/heads.ts'
import { ort } from '../../models/graph/session.ts'

/** Heads on the native runtime, all of whose files are `bytes`. */
export function openHeads(bytes: Uint8Array): Heads {
  return createHeads({ runtime: async () => ort, load: async () => bytes })
}
