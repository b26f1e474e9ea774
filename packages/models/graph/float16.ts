export const MAX_FLOAT16 = 65_504

/** Rounds to nearest, ties to even. A value out of range saturates at `MAX_FLOAT16` and never becomes infinite. */
export function toFloat16(values: Float32Array): Float16Array<ArrayBuffer> {
  const converted = new Float16Array(values.length)
  for (let index = 0; index < values.length; index++) {
    converted[index] = Math.min(Math.max(values[index]!, -MAX_FLOAT16), MAX_FLOAT16)
  }
  return converted
}

/** Decodes the float16 values from `byteOffset` to the end of `buffer`. */
export function decodeFloat16(buffer: ArrayBuffer, byteOffset = 0): Float32Array {
  return new Float32Array(new Float16Array(buffer, byteOffset))
}

/** A bfloat16 value is the upper 16 bits of a float32 value. */
export function decodeBfloat16(buffer: ArrayBuffer): Float32Array {
  const words = new Uint16Array(buffer)
  const bits = new Uint32Array(words.length)
  for (let index = 0; index < words.length; index++) bits[index] = words[index]! << 16
  return new Float32Array(bits.buffer)
}
