import { readFile } from 'node:fs/promises'
import type { Heads } from '../../packages/core/ports/heads.ts'
import { createHeadLoader } from '../../packages/heads/head-loader.ts'
import { createHeads } from '../../packages/heads/heads.ts'
import { createWasmRuntime } from '../../packages/heads/wasm-runtime.ts'

/** The heads on onnxruntime-web, whose wasm is read from the bundle unless `compiled` is given. */
export function createBundledHeads(compiled?: WebAssembly.Module): Heads {
  const runtime = createWasmRuntime(async () => compiled ?? readFile(new URL('ort.wasm', import.meta.url)))
  return createHeads({ runtime, load: createHeadLoader({}) })
}
