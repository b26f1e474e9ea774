// The options that `train` and `import` share.

import { Option } from 'commander'
import {
  POOLINGS,
  PUBLISHED_DESIGN,
  SCORED_ENCODERS,
  type ScoredEncoder,
  type ScorerDesign,
} from '../models/scorer/design.ts'
import { createNumberParser } from './number-options.ts'

export type ScorerOptions = { encoder: ScoredEncoder; attentionHeads: number; pooling: ScorerDesign['pooling'] }

export const outOption = new Option('--out <directory>', 'where the heads are written').makeOptionMandatory()

export function createScorerOptions(encoder: ScoredEncoder): Option[] {
  return [
    new Option('--encoder <name>', 'the frozen encoder under the scorer').choices(SCORED_ENCODERS).default(encoder),
    new Option('--attention-heads <count>', 'in each layer of the scorer')
      .argParser(createNumberParser(1, 64))
      .default(PUBLISHED_DESIGN.heads),
    new Option('--pooling <kind>', 'how the scorer pools a page').choices(POOLINGS).default(PUBLISHED_DESIGN.pooling),
  ]
}
