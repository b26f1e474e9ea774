import { toFloat16 } from '../graph/float16.ts'
import { createGraph, type Graph, TYPES, type Value, type Weight } from '../graph/graph.ts'
import { createWeight } from '../graph/weights.ts'

export type StoredBits = 8 | 16 | 32

/** A weight with fewer values is always stored as float32. */
const MIN_COMPRESSED_VALUES = 10_000

/** A float32 graph whose large weights are stored with `bits` bits, and cast to float32 at load time. */
export function createCompressedGraph(bits: StoredBits): Graph {
  const graph = createGraph('fp32')
  const widen = (constant: Value): Value => graph.op('Cast', [constant], { to: TYPES.float32 })
  const parameter = ({ shape, read }: Weight): Value => {
    const values = read()
    if (bits === 32 || values.length < MIN_COMPRESSED_VALUES) return graph.parameter({ shape, read: () => values })
    if (bits === 16) return widen(graph.constant('float16', shape, () => toFloat16(values)))
    const scale = values.reduce((max, value) => Math.max(max, Math.abs(value)), 1e-20) / 127
    const levels = graph.constant('int8', shape, () => new Int8Array(values.map((value) => Math.round(value / scale))))
    return graph.op('Mul', [widen(levels), graph.parameter(createWeight([scale]))])
  }
  return { ...graph, parameter }
}
