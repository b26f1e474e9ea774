import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { createHeads } from '../../heads/heads.ts'
import { createWasmRuntime } from '../../heads/wasm-runtime.ts'

const wasm = createRequire(import.meta.url).resolve('onnxruntime-web/ort-wasm-simd-threaded.wasm')
const runtime = createWasmRuntime(async () => WebAssembly.compile(await readFile(wasm)))

/** Heads on the wasm runtime, all of whose files are these bytes. */
export function loadHeads(bytes: Uint8Array) {
  return createHeads({ runtime, load: async () => bytes })
}
