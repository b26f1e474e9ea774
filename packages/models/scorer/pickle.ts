// Parses Python's pickle format as data. A call in the file is recorded, and never executed.

export type Pickled = null | boolean | number | bigint | string | Pickled[] | Map<Pickled, Pickled> | Instruction

export type Instruction =
  | { kind: 'name'; name: string }
  | { kind: 'call'; name: string; args: Pickled[] }
  /** A persistent id, which refers to an object outside the pickle. */
  | { kind: 'reference'; id: Pickled }

const MAX_OPERATIONS = 1_000_000
const STOP = 0x2e

/** Returns the value at offset `from`, its end offset, and its persistent ids. Throws if it is malformed. */
export function readPickle(bytes: Uint8Array, from = 0): { value: Pickled; end: number; references: Pickled[] } {
  let index = from
  let stack: Pickled[] = []
  const marks: Pickled[][] = []
  const references: Pickled[] = []
  const memo = new Map<number, Pickled>()

  const readBytes = (length: number): Buffer => {
    if (length < 0 || index + length > bytes.length) throw new Error('it is cut short')
    index += length
    return Buffer.from(bytes.buffer, bytes.byteOffset + index - length, length)
  }
  const readUnsigned = (size: number): number => readBytes(size).readUIntLE(0, size)
  const readString = (size: number): string => readBytes(readUnsigned(size)).toString()
  const readLine = (): string =>
    readBytes(bytes.indexOf(0x0a, index) + 1 - index)
      .toString()
      .trimEnd()
  const pop = (length: number): Pickled[] => (stack.length < length ? throwMalformed() : stack.splice(-length))
  const peek = (): Pickled => (stack.length > 0 ? stack.at(-1)! : throwMalformed())
  const popToMark = (): Pickled[] => {
    const items = stack
    stack = marks.pop() ?? throwMalformed()
    return items
  }
  const push = (value: Pickled | undefined): number => stack.push(value === undefined ? throwMalformed() : value)
  const append = (items: Pickled[]): void => {
    const list = peek()
    if (Array.isArray(list)) for (const item of items) list.push(item)
  }
  const setItems = (items: Pickled[]): void => {
    const map = peek()
    if (map instanceof Map) for (let key = 0; key + 1 < items.length; key += 2) map.set(items[key]!, items[key + 1]!)
  }

  // biome-ignore format: operation codes are known in hexadecimal
  const operations: Record<number, () => unknown> = {
    128: /* PROTO */ () => readBytes(1),
    149: /* FRAME */ () => readBytes(8),
    40: /* MARK */ () => {
      marks.push(stack)
      stack = []
    },
    78: /* NONE */ () => push(null),
    136: /* NEWTRUE */ () => push(true),
    137: /* NEWFALSE */ () => push(false),
    75: /* BININT1 */ () => push(readUnsigned(1)),
    77: /* BININT2 */ () => push(readUnsigned(2)),
    74: /* BININT */ () => push(readBytes(4).readInt32LE()),
    138: /* LONG1 */ () => push(decodeLong(readBytes(readUnsigned(1)))),
    71: /* BINFLOAT */ () => push(readBytes(8).readDoubleBE()),
    140: /* SHORT_BINUNICODE */ () => push(readString(1)),
    88: /* BINUNICODE */ () => push(readString(4)),
    93: /* EMPTY_LIST */ () => push([]),
    97: /* APPEND */ () => append(pop(1)),
    101: /* APPENDS */ () => append(popToMark()),
    41: /* EMPTY_TUPLE */ () => push([]),
    116: /* TUPLE */ () => push(popToMark()),
    133: /* TUPLE1 */ () => push(pop(1)),
    134: /* TUPLE2 */ () => push(pop(2)),
    135: /* TUPLE3 */ () => push(pop(3)),
    125: /* EMPTY_DICT */ () => push(new Map()),
    115: /* SETITEM */ () => setItems(pop(2)),
    117: /* SETITEMS */ () => setItems(popToMark()),
    113: /* BINPUT */ () => memo.set(readUnsigned(1), peek()),
    114: /* LONG_BINPUT */ () => memo.set(readUnsigned(4), peek()),
    148: /* MEMOIZE */ () => memo.set(memo.size, peek()),
    104: /* BINGET */ () => push(memo.get(readUnsigned(1))),
    106: /* LONG_BINGET */ () => push(memo.get(readUnsigned(4))),
    99: /* GLOBAL */ () => push(createName([readLine(), readLine()])),
    147: /* STACK_GLOBAL */ () => push(createName(pop(2))),
    82: /* REDUCE */ () => push(createCall(pop(2))),
    129: /* NEWOBJ */ () => push(createCall(pop(2))),
    98: /* BUILD */ () => pop(1),
    81: /* BINPERSID */ () => {
      references.push(peek())
      push({ kind: 'reference', id: pop(1)[0]! })
    },
  }

  for (let done = 0; done < MAX_OPERATIONS; done++) {
    const code = readUnsigned(1)
    if (code === STOP) return { value: peek(), end: index, references }
    ;(operations[code] ?? throwMalformed)()
  }
  throw new Error('it has too many entries')
}

export function isInstruction<Kind extends Instruction['kind']>(
  value: Pickled | undefined,
  kind: Kind,
): value is Extract<Instruction, { kind: Kind }> {
  return typeof value === 'object' && value !== null && 'kind' in value && value.kind === kind
}

function createName([module, name]: Pickled[]): Instruction {
  if (typeof module !== 'string' || typeof name !== 'string') throwMalformed()
  return { kind: 'name', name: `${module}.${name}` }
}

function createCall([callee, args]: Pickled[]): Pickled {
  if (!isInstruction(callee, 'name') || !Array.isArray(args)) throwMalformed()
  return callee.name === 'collections.OrderedDict' ? new Map() : { kind: 'call', name: callee.name, args }
}

function decodeLong(bytes: Uint8Array): bigint {
  return BigInt.asIntN(
    8 * bytes.length,
    bytes.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n),
  )
}

function throwMalformed(): never {
  throw new Error('it is damaged, or was not written by torch.save')
}
