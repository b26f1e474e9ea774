import { mapValues } from 'es-toolkit'
import { PinpageError } from '../../core/errors.ts'
import { PAGE_VECTOR_WIDTH, TEXT_VECTOR_WIDTH } from '../../core/ports/encoders.ts'
import { readCheckpoint } from '../../models/scorer/checkpoint.ts'
import { getScorerFileName, type ScoredEncoder, type ScorerDesign } from '../../models/scorer/design.ts'
import { convertScorer } from '../../models/scorer/graph.ts'
import { validateWeights } from '../../models/scorer/state-dict.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { initialiseParameters } from '../fitting/initialise-parameters.ts'
import { exportHead } from '../heads/export.ts'
import { applyConcatenationHead, applyCrossAttentionHead } from '../heads/networks.ts'

export type ConvertedCheckpoint = { kind: string; file: string; bytes: Uint8Array }

/** The properties of a scorer that its checkpoint does not record. */
export type ScorerMetadata = Omit<ScorerDesign, 'layers'> & { encoder: ScoredEncoder }

const FUSION_HEADS = [
  { kind: 'the cross-attention fusion head', signatureTensor: 'image_proj.weight', network: applyCrossAttentionHead },
  { kind: 'the older, concatenating fusion head', signatureTensor: 'net.0.weight', network: applyConcatenationHead },
]
const WIDTHS = { question: TEXT_VECTOR_WIDTH, pages: PAGE_VECTOR_WIDTH }

/** Identifies a published checkpoint by its tensor names, and exports the same network as ONNX. */
export function convertCheckpoint(file: Uint8Array, label: string, scorer: ScorerMetadata): ConvertedCheckpoint {
  const checkpoint = readCheckpoint(file, label)
  if (checkpoint.has('fc0.weight')) {
    return {
      kind: 'the page scorer',
      file: getScorerFileName(scorer.encoder),
      bytes: convertScorer(checkpoint, scorer, label),
    }
  }
  const head = FUSION_HEADS.find(({ signatureTensor: sign }) => checkpoint.has(sign))
  if (!head) throw new PinpageError('unsupported_file', `${label} holds neither the page scorer nor a fusion head.`)
  const tensors = initialiseParameters((ops) => head.network(ops, WIDTHS.question, WIDTHS.pages), createSeededRandom())
  const bytes = exportHead({
    members: [
      validateWeights(
        mapValues(tensors, ({ shape }) => shape),
        checkpoint,
        label,
      ),
    ],
    widths: WIDTHS,
    bits: 32,
    network: (ops, { question, pages }) => head.network(ops, question, pages),
  })
  return { kind: head.kind, file: 'published.onnx', bytes }
}
