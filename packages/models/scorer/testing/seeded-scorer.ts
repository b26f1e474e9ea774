import { getScorerShapes, PUBLISHED_DESIGN } from '../design.ts'
import { encodeScorer } from '../graph.ts'

/** A scorer of arbitrary but fixed weights, as ONNX, for an encoder of this width. */
export function createSeededScorer(width: number) {
  const design = { ...PUBLISHED_DESIGN, heads: 2 }
  const shapes = getScorerShapes(design, width)
  const weights = (name: string) => {
    const shape = shapes[name]!
    const length = shape.reduce((product, dimension) => product * dimension)
    return { shape, read: () => Float32Array.from({ length }, (_, index) => Math.sin(index * index + name.length) / 4) }
  }
  return encodeScorer(weights, design, 32)
}
