import { once } from 'es-toolkit'
import type { HeadSources } from './heads.ts'

/**
 * onnxruntime-web on one thread. `wasm` gives its ort-wasm-simd-threaded.wasm: as bytes, or compiled where the
 * platform forbids compiling at run time, as workerd does.
 */
export function createWasmRuntime(wasm: () => Promise<Uint8Array | WebAssembly.Module>): HeadSources['runtime'] {
  return once(async () => {
    const [ort, binary] = await Promise.all([import('onnxruntime-web/wasm'), wasm()])
    ort.env.wasm.numThreads = 1
    ort.env.wasm.wasmBinary =
      binary instanceof WebAssembly.Module ? interceptInstantiate(binary) : (binary as Uint8Array)
    return ort
  })
}

/** The runtime accepts only bytes, so it receives an empty array, and its one `instantiate` call receives `module`. */
function interceptInstantiate(module: WebAssembly.Module): Uint8Array {
  const { instantiate } = WebAssembly
  WebAssembly.instantiate = (async (source: BufferSource, imports?: WebAssembly.Imports) => {
    if (source.byteLength !== 0) return instantiate(source, imports)
    WebAssembly.instantiate = instantiate
    return { module, instance: await instantiate(module, imports) }
  }) as typeof instantiate
  return new Uint8Array()
}
