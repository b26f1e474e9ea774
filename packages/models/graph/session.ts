import { createRequire } from 'node:module'
import { findKey, mapValues } from 'es-toolkit'
import type { InferenceSession, Tensor } from 'onnxruntime-node'
import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import { getRowCount, type Matrix } from '../../core/matrix.ts'
import { checkPlatform } from '../platform.ts'
import type { ModelSettings } from '../settings.ts'
import type { Graph } from './graph.ts'

checkPlatform()
// The native runtime reads this variable as it loads, so it can't be a static import.
process.env.ORT_DISABLE_TELEMETRY = '1'
export const ort: typeof import('onnxruntime-node') = createRequire(import.meta.url)('onnxruntime-node')

export type Session = InferenceSession
export type Tensors = Record<string, Tensor>

/** Loads a graph from its path or its bytes. A run blocks the calling thread. */
export async function openSession(
  model: string | Uint8Array,
  { device, threads }: Pick<ModelSettings, 'device' | 'threads'>,
): Promise<Session> {
  const options: InferenceSession.SessionOptions = {
    executionProviders: [device],
    intraOpNumThreads: threads,
    // The graphs are fused as they are built, so the runtime's own passes would only slow the start.
    graphOptimizationLevel: 'basic',
    // Sequence lengths differ between runs, and the runtime would cache a memory pattern for each.
    enableMemPattern: false,
    logSeverityLevel: 4,
    // Sessions share the cores with each other and with OCR, so a thread that has no work sleeps and doesn't spin.
    extra: { session: { intra_op: { allow_spinning: '0' } } },
  }
  try {
    return await ort.InferenceSession.create(model as string, options)
  } catch (cause) {
    const message = `Could not load a model on ${device}: ${getErrorMessage(cause).split('\n')[0]}`
    throw new PinpageError('encoders_unavailable', message, { cause, retryable: false })
  }
}

/** Rejects a non-finite output, so that none is stored or scored. */
export async function runSession(session: Session, feeds: Tensors): Promise<Tensors> {
  const outputs = await session.run(mapValues(feeds, toNativeFeed))
  const name = findKey(outputs, hasNonFiniteValue)
  if (name === undefined) return outputs
  const message = `The model's output "${name}" contains NaN or infinity. Set PINPAGE_PRECISION=fp32, or check any supplied weights.`
  throw new PinpageError('encoders_unavailable', message, { retryable: false })
}

/** NaN and infinity have all exponent bits set. */
function hasNonFiniteValue({ type, data }: Tensor): boolean {
  if (type !== 'float32' && type !== 'float16') return false
  const { buffer, byteOffset, length } = data as Float32Array
  const [bits, exponentMask] =
    type === 'float32'
      ? [new Int32Array(buffer, byteOffset, length), 0x7f80_0000]
      : [new Uint16Array(buffer, byteOffset, length), 0x7c00]
  for (let index = 0; index < length; index++) if ((bits[index]! & exponentMask) === exponentMask) return true
  return false
}

/** A float16 tensor holds a `Float16Array`, which the native binding reads as empty. It accepts the bits as uint16. */
function toNativeFeed(tensor: Tensor): Tensor {
  if (tensor.type !== 'float16') return tensor
  const { buffer, byteOffset, length } = tensor.data as Uint16Array
  return Object.create(tensor, { data: { value: new Uint16Array(buffer, byteOffset, length) } })
}

export function createFloatTensor(values: Float32Array, shape: number[]): Tensor {
  return new ort.Tensor('float32', values, shape)
}

/** An int32 tensor, by default one sequence. */
export function createIdTensor(ids: ArrayLike<number>, shape: number[] = [1, ids.length]): Tensor {
  return new ort.Tensor('int32', new Int32Array(ids), shape)
}

export function getFloats(tensor: Tensor | undefined): Float32Array {
  return tensor!.data as Float32Array
}

export function createEmptyTensor(type: Graph['float'], shape: number[]): Tensor {
  return new ort.Tensor(type, [], shape)
}

/** A matrix as one sequence, with a token for each row. */
export function createSequenceTensor(matrix: Matrix): Tensor {
  return createFloatTensor(matrix.values, [1, getRowCount(matrix), matrix.width])
}
