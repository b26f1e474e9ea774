import type { Engine } from '../engine.ts'
import { createFingerprint } from '../storage/features.ts'

// Increment it when the computation of passages, terms or vectors changes.
const SEARCH_VERSION = 1

export async function getPagesFingerprint({ opener }: Engine): Promise<string> {
  return createFingerprint('pages', await opener.getFingerprint())
}

export async function getSearchFingerprint(engine: Engine): Promise<string> {
  const [pages, { recipes }] = await Promise.all([getPagesFingerprint(engine), engine.encoders.describe()])
  return createFingerprint('search', SEARCH_VERSION, pages, recipes.minilm)
}
