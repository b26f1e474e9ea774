import { PinpageError } from '../../core/errors.ts'
import type { Shapes } from './state-dict.ts'

/** The first token's output, the mean of all outputs, or the output of a prepended learned token. */
export const POOLINGS = ['first', 'mean', 'cls'] as const

export type ScorerDesign = { layers: number; heads: number; pooling: (typeof POOLINGS)[number] }

/** As the published checkpoint was fitted. The paper's text says 16 heads. */
export const PUBLISHED_DESIGN: ScorerDesign = { layers: 1, heads: 8, pooling: 'first' }

/** The frozen encoders whose states the scorer accepts. */
export const SCORED_ENCODERS = ['reader', 'pix2struct'] as const
export type ScoredEncoder = (typeof SCORED_ENCODERS)[number]

export function getScorerFileName(encoder: ScoredEncoder): string {
  return `scorer-${encoder}.onnx`
}

/** The scorer's tensors over an encoder of this width, under their published names. */
export function getScorerShapes({ layers, heads, pooling }: ScorerDesign, width: number): Shapes {
  if (width % heads !== 0) {
    throw new PinpageError('invalid_request', `${heads} attention heads don't divide the encoder's width, ${width}.`)
  }
  const shapes: Shapes = pooling === 'cls' ? { cls: [1, 1, width] } : {}
  const addLayer = (name: string, ...shape: number[]): void => {
    shapes[`${name}.weight`] = shape
    shapes[`${name}.bias`] = [shape[0]!]
  }
  for (const layer of Array.from({ length: layers }, (_, index) => `enc.layers.${index}`)) {
    for (const projection of ['q', 'k', 'v', 'out']) addLayer(`${layer}.self_attn.${projection}_proj`, width, width)
    for (const name of ['linear1', 'linear2']) addLayer(`${layer}.${name}`, width, width)
    for (const name of ['norm1', 'norm2']) addLayer(`${layer}.${name}`, width)
  }
  addLayer('fc0', 256, width)
  addLayer('fc1', 64, 256)
  addLayer('fc2', 1, 64)
  return shapes
}

/** Whether only the first row of a layer's output is ever read. */
export function isFirstOnly(layer: number, { layers, pooling }: ScorerDesign): boolean {
  return layer === layers - 1 && pooling !== 'mean'
}
