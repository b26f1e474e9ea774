import type { Graph, Value, Weight } from './graph.ts'
import { createRotationMatrix, quantiseRows, ROTATION_SIZES, rotateBlocks } from './quantise.ts'
import { type Layer, stackWeights, transposeMatrix } from './weights.ts'

/**
 * The int8 quantisation scheme. The runtime uses one scale for the whole input, so an outlier costs the rest precision.
 * - `rotated` applies a Hadamard rotation to each block of the input and the weights, which spreads outlier channels.
 * - `rows` scales each token separately, against outlier tokens.
 * - `plain` does neither, and `float` doesn't quantise.
 */
export type Kernel = 'plain' | 'rotated' | 'rows' | 'rotated rows' | 'float'

export function applyLinear(graph: Graph, x: Value, { weight, bias }: Layer, kernel: Kernel = 'rotated'): Value {
  const offset = bias && graph.parameter(bias)
  const addBias = (product: Value): Value => (offset ? graph.op('Add', [product, offset]) : product)
  if (graph.precision !== 'int8' || kernel === 'float') return addBias(multiplyFloat(graph, x, weight))

  const operands = kernel.includes('rotated') ? rotateOperands(graph, x, weight) : { x, weight }
  if (!kernel.includes('rows')) return multiplyInt8(graph, operands.x, operands.weight, offset)
  const maxMagnitude = graph.op('ReduceMax', [graph.op('Abs', [operands.x])], { axes: [-1] })
  const scale = graph.op('Add', [maxMagnitude, graph.scalar(1e-12)])
  const normalised = graph.op('Mul', [operands.x, graph.op('Reciprocal', [scale])])
  return addBias(graph.op('Mul', [multiplyInt8(graph, normalised, operands.weight), scale]))
}

/** Applies several layers to one input in one matrix product. */
export function applyFusedLinears(graph: Graph, x: Value, layers: Layer[], kernel?: Kernel): Value[] {
  const weight = stackWeights(layers.map((layer) => layer.weight))
  const bias = layers[0]!.bias && stackWeights(layers.map((layer) => layer.bias!))
  const widths = graph.integers(...layers.map((layer) => layer.weight.shape[0]!))
  return graph.ops(layers.length, 'Split', [applyLinear(graph, x, { weight, bias }, kernel), widths], { axis: -1 })
}

function multiplyFloat(graph: Graph, x: Value, weight: Weight): Value {
  const [outputs, inputs] = weight.shape as [number, number]
  const transposed = graph.parameter({ shape: [inputs, outputs], read: () => transposeMatrix(weight.read(), outputs) })
  return graph.op('MatMul', [x, transposed])
}

function multiplyInt8(graph: Graph, x: Value, weight: Weight, bias?: Value): Value {
  const [outputs, inputs] = weight.shape as [number, number]
  // Reading the quantised weights fills in `scales`, which is saved after them.
  const scales = new Float32Array(outputs)
  const quantised = graph.constant('int8', [inputs, outputs], () =>
    transposeMatrix(quantiseRows(weight.read(), scales), outputs),
  )
  const operands = [x, quantised, graph.constant('float32', [outputs], () => scales)]
  return graph.op('ms.DynamicQuantizeMatMul', bias ? [...operands, '', bias] : operands)
}

/** Rotates `x` and the weight, which leaves their product unchanged. */
function rotateOperands(graph: Graph, x: Value, { shape, read }: Weight): { x: Value; weight: Weight } {
  const inputs = shape[1]!
  const size = ROTATION_SIZES.find((size) => inputs % size === 0)!
  const blocks = graph.op('Reshape', [x, graph.integers(-1, size)])
  const rotated = graph.op('MatMul', [
    blocks,
    graph.parameter({ shape: [size, size], read: () => createRotationMatrix(size) }),
  ])
  return {
    x: graph.op('Reshape', [rotated, graph.integers(1, -1, inputs)]),
    weight: { shape, read: () => rotateBlocks(read(), size) },
  }
}
