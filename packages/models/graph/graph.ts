import type { Precision } from '../settings.ts'
import { toFloat16 } from './float16.ts'

/** ONNX's element type codes. */
export const TYPES = { float32: 1, uint8: 2, int8: 3, int32: 6, int64: 7, float16: 10 } as const
export type ElementType = keyof typeof TYPES

/** The name of a tensor in a graph. */
export type Value = string
/** A string is a symbolic dimension, whose length is known only at run time. */
export type Shape = (number | string)[]
/** A number is an integer attribute, and `{ float }` is a float attribute. */
export type Attributes = Record<string, number | number[] | { float: number }>

/** Its values are read only as the graph is saved, so that one weight is in memory at a time. */
export type Weight = { shape: number[]; read(): Float32Array }
export type Weights = (name: string) => Weight
export type WeightFile = Weights & { has(name: string): boolean }

export type Operation = { type: string; inputs: Value[]; outputs: Value[]; attributes: Attributes }
export type Constant = { name: Value; type: ElementType; shape: number[]; read(): ArrayBufferView }
export type Port = { name: Value; type: ElementType; shape?: Shape }

export type Graph = {
  precision: Precision
  /** The type of the activations. */
  float: 'float32' | 'float16'
  operations: Operation[]
  constants: Constant[]
  inputs: Port[]
  outputs: Port[]
  /** Without `type`, the input is float32 in every precision. */
  input(name: string, shape: Shape, type?: ElementType): Value
  /** Without `type`, the output is float32 in every precision. */
  output(name: string, value: Value, type?: ElementType): void
  /** An ONNX Runtime contrib operator is written `ms.Name`. */
  op(type: string, inputs: Value[], attributes?: Attributes): Value
  ops(count: number, type: string, inputs: Value[], attributes?: Attributes): Value[]
  constant(type: ElementType, shape: number[], read: () => ArrayBufferView): Value
  /** A constant of the activations' type. */
  parameter(weight: Weight): Value
  scalar(value: number): Value
  integers(...values: number[]): Value
  /** Casts a value between the activations' type and float32, if they differ. */
  widen(value: Value): Value
  narrow(value: Value): Value
}

export function getFloatType(precision: Precision): Graph['float'] {
  return precision === 'fp16' ? 'float16' : 'float32'
}

export function createGraph(precision: Precision): Graph {
  const isFloat16 = precision === 'fp16'
  const graph: Graph = {
    precision,
    float: getFloatType(precision),
    operations: [],
    constants: [],
    inputs: [],
    outputs: [],
    input(name, shape, type) {
      graph.inputs.push({ name, shape, type: type ?? 'float32' })
      return type ? name : graph.narrow(name)
    },
    output(name, value, type) {
      const inputs = [type ? value : graph.widen(value)]
      graph.operations.push({ type: 'Identity', inputs, outputs: [name], attributes: {} })
      graph.outputs.push({ name, type: type ?? 'float32' })
    },
    op: (type, inputs, attributes) => graph.ops(1, type, inputs, attributes)[0]!,
    ops(count, type, inputs, attributes = {}) {
      const outputs = Array.from({ length: count }, (_, index) => `v${graph.operations.length}.${index}`)
      graph.operations.push({ type, inputs, outputs, attributes })
      return outputs
    },
    constant(type, shape, read) {
      const name = `c${graph.constants.length}`
      graph.constants.push({ name, type, shape, read })
      return name
    },
    parameter: ({ shape, read }) => graph.constant(graph.float, shape, isFloat16 ? () => toFloat16(read()) : read),
    scalar: (value) => graph.parameter({ shape: [], read: () => Float32Array.of(value) }),
    integers: (...values) => graph.constant('int64', [values.length], () => BigInt64Array.from(values, BigInt)),
    widen: (value) => (isFloat16 ? graph.op('Cast', [value], { to: TYPES.float32 }) : value),
    narrow: (value) => (isFloat16 ? graph.op('Cast', [value], { to: TYPES.float16 }) : value),
  }
  return graph
}
