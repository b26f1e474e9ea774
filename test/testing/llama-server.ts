import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { mkdir, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { readSettings } from '../../packages/core/settings.ts'
import { downloadFile } from '../../packages/models/files/download.ts'
import { withLock } from '../../packages/models/files/lock.ts'
import { modelSettings } from '../../packages/models/settings.ts'
import { findFreePort, PROGRAMS, startProgram, waitUntilHealthy } from './programs.ts'

const TOKENIZER_FILES = {
  'tokenizer.json': { size: 2_104_556, sha256: '9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c' },
  'tokenizer_config.json': { size: 3764, sha256: '4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df' },
}
const MODELS = {
  '135M': {
    revision: '12fd25f77366fa6b3b4b768ec3050bf629380bac',
    config: { size: 861, sha256: '8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a' },
    weights: { size: 269_060_552, sha256: '5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c' },
  },
  '1.7B': {
    revision: '31b70e2e869a7173562077fd711b654946d38674',
    config: { size: 908, sha256: '994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea' },
    weights: { size: 3_422_777_952, sha256: 'f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8' },
  },
}

export const LLAMA_KEY = 'pinpage-test-key'

/** SmolLM2 behind a real llama-server. Guard its tests with `describe.skipIf(isProgramMissing('llama', 'python'))`. */
export async function startLlamaServer(size: keyof typeof MODELS) {
  const [path, port] = await Promise.all([ensureGguf(size), findFreePort()])
  const options = `--host 127.0.0.1 --port ${port} --api-key ${LLAMA_KEY} --ctx-size 2048 --parallel 1 --threads 1 --no-warmup`
  const program = startProgram(PROGRAMS.llama!, ['--model', path, ...options.split(' ')], { MKL_NUM_THREADS: '1' })
  await waitUntilHealthy(`http://127.0.0.1:${port}/health`, program)
  return { url: `http://127.0.0.1:${port}/v1`, stop: () => program.stop() }
}

/** Downloads and converts the model on first use. */
async function ensureGguf(size: keyof typeof MODELS) {
  const { models, hubEndpoint, hubToken } = readSettings(modelSettings, process.env)
  const { revision, config, weights } = MODELS[size]
  const name = `SmolLM2-${size}-Instruct`
  const path = join(models, 'seeded', `${name}-${revision.slice(0, 8)}.gguf`)
  await withLock(path, async () => {
    if (existsSync(path)) return
    const staging = `${path}.draft`
    await mkdir(staging, { recursive: true })
    const files = { ...TOKENIZER_FILES, 'config.json': config, 'model.safetensors': weights }
    for (const [file, pin] of Object.entries(files)) {
      const url = `${hubEndpoint.replace(/\/+$/, '')}/HuggingFaceTB/${name}/resolve/${revision}/${file}`
      await downloadFile({ url, path: join(staging, file), pin, token: hubToken })
    }
    const converted = join(staging, 'model.gguf')
    await promisify(execFile)(PROGRAMS.python!, [join(import.meta.dirname, 'convert_to_gguf.py'), staging, converted])
    await rename(converted, path)
    await rm(staging, { recursive: true })
  })
  return path
}
