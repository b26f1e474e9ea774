import { open, writeFile } from 'node:fs/promises'
import { basename } from 'node:path'
import proto, { type onnx } from 'onnx-proto'
import { type Attributes, type Constant, type Graph, type Operation, type Port, TYPES } from './graph.ts'

const { ModelProto, AttributeProto, TensorProto } = proto.onnx
/** Shape inference reads small constants, and only if they are inline. */
const MAX_INLINE_BYTES = 512
const ALIGNMENT = 64

/** Writes the graph to `path`, and its weights, one at a time, to the external data file `path.data`. */
export async function saveGraph(graph: Graph, path: string, onConstant?: () => void): Promise<void> {
  const location = `${basename(path)}.data`
  const data = await open(`${path}.data`, 'w')
  const tensors: onnx.ITensorProto[] = []
  try {
    let offset = 0
    for (const constant of graph.constants) {
      const tensor = toTensorProto(constant)
      const { length } = tensor.rawData
      if (length <= MAX_INLINE_BYTES) tensors.push(tensor)
      else {
        const padding = -length & (ALIGNMENT - 1)
        await data.writeFile(tensor.rawData)
        await data.writeFile(new Uint8Array(padding))
        const externalData = Object.entries({ location, offset, length }).map(([key, field]) => ({
          key,
          value: `${field}`,
        }))
        tensors.push({ ...tensor, rawData: null, externalData, dataLocation: TensorProto.DataLocation.EXTERNAL })
        offset += length + padding
      }
      onConstant?.()
    }
  } finally {
    await data.close()
  }
  await writeFile(path, encodeModel(graph, tensors))
}

/** Serialises a graph with inline weights, for small graphs that are created on each use. */
export function encodeGraph(graph: Graph): Uint8Array {
  return encodeModel(graph, graph.constants.map(toTensorProto))
}

function toTensorProto({ name, type, shape, read }: Constant): onnx.ITensorProto & { rawData: Uint8Array } {
  const { buffer, byteOffset, byteLength } = read()
  return { name, dataType: TYPES[type], dims: shape, rawData: new Uint8Array(buffer, byteOffset, byteLength) }
}

function encodeModel(graph: Graph, initializer: onnx.ITensorProto[]): Uint8Array {
  const [input, output] = [graph.inputs.map(toValueInfoProto), graph.outputs.map(toValueInfoProto)]
  return ModelProto.encode({
    irVersion: 8,
    opsetImport: [{ version: 17 }, { domain: 'com.microsoft', version: 1 }],
    graph: { name: 'pinpage', node: graph.operations.map(toNodeProto), initializer, input, output },
  }).finish()
}

function toNodeProto({ type, inputs, outputs, attributes }: Operation): onnx.INodeProto {
  return {
    opType: type.replace('ms.', ''),
    domain: type.startsWith('ms.') ? 'com.microsoft' : '',
    input: inputs,
    output: outputs,
    attribute: Object.entries(attributes).map(([name, value]) => ({ name, ...toAttributeProto(value) })),
  }
}

function toAttributeProto(value: Attributes[string]): onnx.IAttributeProto {
  const { INT, INTS, FLOAT } = AttributeProto.AttributeType
  if (typeof value === 'number') return { type: INT, i: value }
  return Array.isArray(value) ? { type: INTS, ints: value } : { type: FLOAT, f: value.float }
}

function toValueInfoProto({ name, type, shape }: Port): onnx.IValueInfoProto {
  const dim = shape?.map((dimension) =>
    typeof dimension === 'string' ? { dimParam: dimension } : { dimValue: dimension },
  )
  return { name, type: { tensorType: { elemType: TYPES[type], shape: dim && { dim } } } }
}
