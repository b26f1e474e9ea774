import type { ModelName } from './catalog.ts'
import type { ModelDefinition } from './files/built.ts'
import { definition as pix2struct } from './pix2struct/graphs.ts'
import { definition as smolvlm } from './smolvlm/graphs.ts'
import { definition as t5 } from './t5/graphs.ts'
import { definition as minilm } from './text/minilm.ts'
import { embedderDefinition as multilingual, rerankerDefinition as multirank } from './text/multilingual.ts'
import { definition as reader } from './text/reader.ts'
import { definition as reranker } from './text/reranker.ts'
import { definition as siglip } from './vision/siglip.ts'

export const MODEL_DEFINITIONS = {
  minilm,
  reranker,
  reader,
  t5,
  smolvlm,
  siglip,
  pix2struct,
  multilingual,
  multirank,
} satisfies Record<ModelName, ModelDefinition<never, string>>
