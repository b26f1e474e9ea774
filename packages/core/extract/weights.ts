import { once } from 'es-toolkit'
import type { AskContext } from '../ask/context.ts'
import type { Mode } from '../modes.ts'
import type { Head } from './head.ts'
import { createPhraseEncoder, type PhraseEncoder } from './phrase-encoder.ts'

export type ExtractionHeads = Record<'field' | 'pooling' | 'column' | 'section', Head>
export type Weights = { heads: ExtractionHeads; phraseEncoder: PhraseEncoder }

/** What every step of an extraction receives. */
export type ExtractContext = AskContext & Weights & { mode: Mode }

/** `scripts/extract/fit.ts` writes both files. */
export const loadWeights: () => Promise<Weights> = once(async () => {
  const [heads, phrases] = await Promise.all([
    import('./weights/heads.json', { with: { type: 'json' } }),
    import('./weights/phrases.json', { with: { type: 'json' } }),
  ])
  return { heads: heads.default, phraseEncoder: createPhraseEncoder(phrases.default) }
})
