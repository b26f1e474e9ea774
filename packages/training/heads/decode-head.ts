import { isEqual, range } from 'es-toolkit'
import proto, { type onnx } from 'onnx-proto'
import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import { decodeFeatureInputName, type HeadFile } from '../../heads/files.ts'
import { decodeFloat16 } from '../../models/graph/float16.ts'
import { TYPES } from '../../models/graph/graph.ts'
import { transposeMatrix } from '../../models/graph/weights.ts'
import { createSeededRandom } from '../datasets/random.ts'
import { initialiseParameters } from '../fitting/initialise-parameters.ts'
import type { Tensor, Tensors } from '../fitting/tensors.ts'
import { createNetwork } from './networks.ts'
import type { Scaling } from './scaling.ts'

/** The parameters of a ranking or fusion head. */
export type DecodedHead = {
  file: HeadFile
  names: readonly string[]
  scaling: Scaling
  members: Tensors[]
  temperature: number
  /** The width of the page vectors, if the head has a trunk. */
  pageWidth?: number
}

/** The inverse of `exportHead`. */
export function decodeHead(file: HeadFile, bytes: Uint8Array): DecodedHead {
  try {
    return decodeGraph(file, proto.onnx.ModelProto.decode(bytes).graph ?? {})
  } catch (error) {
    throw createUntunableHeadError(file, getErrorMessage(error))
  }
}

export function createUntunableHeadError(file: HeadFile, reason: string): PinpageError {
  const remedy = 'Remove it from PINPAGE_HEADS to start from the shipped head, or pass --from-scratch.'
  return new PinpageError('model_missing', `The head ${file} can't be fine-tuned: ${reason}. ${remedy}`)
}

/** The constants have no layer names, so they are matched to the network's layers by order and shape. */
function decodeGraph(file: HeadFile, { input, initializer }: onnx.IGraphProto): DecodedHead {
  const names = input?.map(({ name }) => decodeFeatureInputName(name ?? '')).find(Boolean)
  if (!names) throw new Error('it has no feature input')
  const getWidth = (inputName: string): number =>
    Number(input!.find(({ name }) => name === inputName)?.type?.tensorType?.shape?.dim?.at(-1)?.dimValue ?? 0)
  const widths = { features: names.length, question: getWidth('question'), pages: getWidth('pages') }
  const network = createNetwork(file.startsWith('ranking') ? 'ranking' : 'fusion', widths.pages > 0)
  const template = initialiseParameters((ops) => network(ops, widths), createSeededRandom(0))

  const constants = (initializer ?? []).map(decodeTensor)
  const readConstant = (...shape: number[]): Tensor => {
    const constant = constants.shift()
    if (constant && isEqual(constant.shape, shape)) return constant
    throw new Error(`expected a constant of shape [${shape}], found ${constant ? `[${constant.shape}]` : 'none'}`)
  }
  const readLayer = (layer: string): [string, Tensor][] => {
    const { shape } = template[`${layer}.weight`]!
    const [first, second] = [readConstant(shape[0]!), readConstant(...shape.toReversed())]
    // A linear layer is stored as its bias and its transposed weight, and a normalisation as its weight and its bias.
    const [weight, bias] =
      shape.length === 2 ? [{ shape, values: transposeMatrix(second.values, shape[1]!) }, first] : [first, second]
    return [
      [`${layer}.weight`, weight],
      [`${layer}.bias`, bias],
    ]
  }

  const [min, max, mean, factor] = range(4).map(() => readConstant(names.length).values)
  const layers = Object.keys(template).flatMap((name) => /^(.*)\.weight$/.exec(name)?.[1] ?? [])
  const members: Tensors[] = []
  do members.push(Object.fromEntries(layers.flatMap(readLayer)))
  while (constants.length > 1)
  return {
    file,
    names,
    scaling: { min: min!, max: max!, mean: mean!, factor: factor! },
    members,
    temperature: 1 / (readConstant(1).values[0]! * members.length),
    pageWidth: widths.pages || undefined,
  }
}

function decodeTensor({ dims, dataType, rawData }: onnx.ITensorProto): Tensor {
  // The copy is aligned.
  const { buffer } = new Uint8Array(rawData ?? [])
  const values = dataType === TYPES.float16 ? decodeFloat16(buffer) : new Float32Array(buffer)
  return { values, shape: (dims ?? []).map(Number) }
}
