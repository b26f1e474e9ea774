import { unzipSync } from 'fflate'
import { z } from 'zod'
import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import { decodeBfloat16, decodeFloat16 } from '../graph/float16.ts'
import type { Weight } from '../graph/graph.ts'
import { isInstruction, type Pickled, readPickle } from './pickle.ts'

/** A `torch.save` file's floating-point tensors, by name. */
export type Checkpoint = Map<string, Weight>

/** Limits the file, its unzipped contents, and its tensors as float32. The published checkpoints are under 16 MB. */
export const MAX_CHECKPOINT_BYTES = 200_000_000
const MAX_ENTRIES = 2_000
const LEGACY_MAGIC = 0x1950a86a20f9469cfc6cn
/** The keys under which training scripts store the weights, beside an optimiser's state. */
const WRAPPERS = ['state_dict', 'model_state_dict', 'model']

type Format = { size: number; decode?(buffer: ArrayBuffer): Float32Array }
const FORMATS = new Map<string, Format>([
  ['torch.FloatStorage', { size: 4, decode: (buffer) => new Float32Array(buffer) }],
  ['torch.DoubleStorage', { size: 8, decode: (buffer) => Float32Array.from(new Float64Array(buffer)) }],
  ['torch.HalfStorage', { size: 2, decode: decodeFloat16 }],
  ['torch.BFloat16Storage', { size: 2, decode: decodeBfloat16 }],
  ['torch.LongStorage', { size: 8 }],
  ['torch.IntStorage', { size: 4 }],
  ['torch.ByteStorage', { size: 1 }],
  ['torch.BoolStorage', { size: 1 }],
])

const count = z.int().nonnegative()
const dimensions = z.array(count).max(8)
const storageSchema = z.tuple([z.literal('storage'), z.object({ name: z.string() }), z.string()], z.unknown())
const tensorSchema = z.tuple([z.object({ id: storageSchema }), count, dimensions, dimensions], z.unknown())

type Contents = { value: Pickled; storages: Map<string, Uint8Array> }

/** Executes nothing in the file. `label` identifies the file in error messages. */
export function readCheckpoint(bytes: Uint8Array, label: string): Checkpoint {
  if (bytes.length > MAX_CHECKPOINT_BYTES) throw createTooLargeError(label)
  try {
    const { value, storages } =
      bytes[0] === 0x50 && bytes[1] === 0x4b ? readZipContents(bytes) : readLegacyContents(bytes)
    if (!(value instanceof Map)) throw new Error("it holds no dictionary of tensors; save the model's state_dict()")
    const entries = WRAPPERS.map((key) => value.get(key)).find((inner) => inner instanceof Map) ?? value
    if (entries.size > MAX_ENTRIES) throw new Error('it has too many entries')
    const checkpoint: Checkpoint = new Map()
    let remainingBytes = MAX_CHECKPOINT_BYTES
    for (const [name, entry] of entries) {
      const weight = typeof name === 'string' && parseWeight(entry, storages, `${label}'s ${name.slice(0, 100)}`)
      if (!weight) continue
      remainingBytes -= 4 * countElements(weight.shape)
      if (remainingBytes < 0) throw createTooLargeError(label)
      // PyTorch's DataParallel and torch.compile wrappers add a prefix.
      checkpoint.set(name.replace(/^(module|_orig_mod)\./, ''), weight)
    }
    return checkpoint
  } catch (cause) {
    if (cause instanceof PinpageError) throw cause
    const reason = cause instanceof z.ZodError ? 'a tensor is described wrongly' : getErrorMessage(cause)
    throw new PinpageError('damaged_file', `${label} can't be read as a PyTorch checkpoint: ${reason}.`, { cause })
  }
}

function createTooLargeError(label: string): PinpageError {
  return new PinpageError('too_large', `${label} holds over ${MAX_CHECKPOINT_BYTES / 1e6} MB, more than any head.`)
}

function readZipContents(bytes: Uint8Array): Contents {
  let [entries, unpacked] = [0, 0]
  const files = unzipSync(bytes, {
    filter({ originalSize, size }) {
      unpacked += Math.max(originalSize, size)
      if (++entries > MAX_ENTRIES || unpacked > MAX_CHECKPOINT_BYTES) throw createTooLargeError('The checkpoint')
      return true
    },
  })
  const root = Object.keys(files)
    .find((path) => /^[^/]*\/data\.pkl$/.test(path))
    ?.slice(0, -'data.pkl'.length)
  if (!root) throw new Error('it is a zip file with no data.pkl')
  if (Buffer.from(files[`${root}byteorder`] ?? []).toString() === 'big') throw new Error('it is big-endian')
  const storages = Object.entries(files).map(([path, file]) => [path.replace(`${root}data/`, ''), file] as const)
  return { value: readPickle(files[`${root}data.pkl`]!).value, storages: new Map(storages) }
}

/** Five pickles (a magic number, a version, the machine, the value, the storages' keys), then each storage. */
function readLegacyContents(bytes: Uint8Array): Contents {
  let index = 0
  const types = new Map<string, string>()
  const readNextPickle = (): Pickled => {
    const { value, end, references } = readPickle(bytes, index)
    for (const id of references) {
      const storage = Array.isArray(id) && storageSchema.safeParse(id.slice(0, 3)).data
      if (storage) types.set(storage[2], storage[1].name)
    }
    index = end
    return value
  }
  if (readNextPickle() !== LEGACY_MAGIC) throw new Error('it was not written by torch.save')
  const [, , value, keys] = [readNextPickle(), readNextPickle(), readNextPickle(), readNextPickle()]
  const storages = new Map<string, Uint8Array>()
  for (const key of z.array(z.string()).parse(keys)) {
    const format = FORMATS.get(types.get(key) ?? '')
    if (!format) throw new Error('it holds a tensor of an unknown type')
    if (index + 8 > bytes.length) throw new Error('it is cut short')
    const length = Number(new DataView(bytes.buffer, bytes.byteOffset + index).getBigUint64(0, true)) * format.size
    storages.set(key, bytes.subarray(index + 8, index + 8 + length))
    index += 8 + length
  }
  return { value, storages }
}

function parseWeight(entry: Pickled, storages: Contents['storages'], label: string): Weight | undefined {
  const args = getCallArguments(getCallArguments(entry, '_rebuild_parameter')?.[0] ?? entry, '_rebuild_tensor_v2')
  if (!args) return undefined
  const [
    {
      id: [, type, key],
    },
    offset,
    shape,
    strides,
  ] = tensorSchema.parse(args.slice(0, 4))
  const format = FORMATS.get(type.name)
  if (!format?.decode) return undefined
  const stored = storages.get(key) ?? new Uint8Array()
  const extent = shape.reduce((last, dimension, axis) => last + Math.max(dimension - 1, 0) * strides[axis]!, 1)
  const [from, to] = [offset * format.size, (offset + extent) * format.size]
  if (countElements(shape) === 0) return undefined
  if (!(to <= stored.length)) throw new Error('it is cut short')
  return {
    shape,
    read() {
      const values = gatherStrided(format.decode!(new Uint8Array(stored.subarray(from, to)).buffer), shape, strides)
      if (values.every(Number.isFinite)) return values
      throw new PinpageError('damaged_file', `${label} holds values that are not finite numbers.`)
    },
  }
}

function getCallArguments(value: Pickled, torchFunction: string): Pickled[] | undefined {
  return isInstruction(value, 'call') && value.name === `torch._utils.${torchFunction}` ? value.args : undefined
}

/** A tensor is a view of its storage, with a stride for each axis. */
function gatherStrided(stored: Float32Array, shape: number[], strides: number[]): Float32Array {
  return new Float32Array(countElements(shape)).map((_, index) => {
    let [rest, offset] = [index, 0]
    for (let axis = shape.length - 1; axis >= 0; axis--) {
      offset += (rest % shape[axis]!) * strides[axis]!
      rest = Math.floor(rest / shape[axis]!)
    }
    return stored[offset]!
  })
}

function countElements(shape: number[]): number {
  return shape.reduce((product, dimension) => product * dimension, 1)
}
