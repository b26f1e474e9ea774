import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { init, type WrappedPdfiumModule } from '@embedpdf/pdfium'
import type { Frame } from '../extracted-page.ts'
import { DOCUMENT_LIMITS } from '../limits.ts'

type Exports = Record<keyof WrappedPdfiumModule | 'malloc' | 'free', (...numbers: number[]) => number>
type Memory = {
  HEAPU8: Uint8Array
  HEAPU32: Uint32Array
  HEAP32: Int32Array
  HEAPF32: Float32Array
  HEAPF64: Float64Array
}

const binary = await WebAssembly.compile(
  await readFile(createRequire(import.meta.url).resolve('@embedpdf/pdfium/pdfium.wasm')),
)

/** PDFium's C API, for the calls that take a string. */
export const pdfiumModule = await init({
  print() {},
  printErr() {},
  instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => void) {
    // Without a cap, a few kilobytes of compressed stream could take 4 GB.
    const grow = imports.env!.emscripten_resize_heap as (bytes: number) => boolean
    imports.env!.emscripten_resize_heap = (bytes: number) => bytes >>> 0 <= DOCUMENT_LIMITS.parserBytes && grow(bytes)
    WebAssembly.instantiate(binary, imports).then(receive)
    return {}
  },
})
pdfiumModule.PDFiumExt_Init()

/** The same API without the wrappers, which cost more than most of the calls do. */
export const pdfium = pdfiumModule.pdfium.wasmExports as unknown as Exports

/** Its views are replaced whenever the memory grows, so none may be kept across a call. */
export const memory = pdfiumModule.pdfium as unknown as Memory

/** A buffer for the output parameters of a call. */
export const outputPointer = pdfium.malloc(256)

export function readFloatOutput(index: number): number {
  return memory.HEAPF32[(outputPointer >>> 2) + index]!
}

/** Four floats that are two opposite corners, in either vertical order. `transformFrame` normalises them. */
export function readFrameOutput(): Frame {
  return { left: readFloatOutput(0), top: readFloatOutput(1), right: readFloatOutput(2), bottom: readFloatOutput(3) }
}

export function readDoubleOutput(index: number): number {
  return memory.HEAPF64[(outputPointer >>> 3) + index]!
}

export function readIntOutput(index: number): number {
  return memory.HEAP32[(outputPointer >>> 2) + index]!
}

/** For the calls that return the length of their text when given no buffer. */
export function readText(write: (buffer: number, bytes: number) => number, encoding: 'utf16le' | 'utf8'): string {
  const bytes = write(0, 0)
  if (bytes <= 0) return ''
  const buffer = pdfium.malloc(bytes)
  write(buffer, bytes)
  const text = Buffer.from(memory.HEAPU8.buffer, buffer, bytes).toString(encoding)
  pdfium.free(buffer)
  return text.slice(0, -1)
}
