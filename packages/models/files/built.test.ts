import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { describe, expect, test } from 'vitest'
import { createTemporaryDirectory } from '../../core/testing/temporary-directory.ts'
import { CATALOG } from '../catalog.ts'
import { type ModelSettings, modelSettings } from '../settings.ts'
import { type RequestHandler, sendFirstHalf, startHub } from '../testing/loopback-hub.ts'
import { createToyFiles, runToyModel, TOY_MODEL } from '../testing/toy-model.ts'
import { getBuildDirectory } from './built.ts'
import { ensureBuilt } from './ensure-built.ts'
import { computeModelFingerprint } from './fingerprint.ts'

const WEIGHTS = createToyFiles()['model.safetensors']
const DOWNLOADS = 'downloads/pix2struct-docvqa-base-63f6b3de'

async function createFixture(handlers: RequestHandler[] = []) {
  const hub = await startHub(createToyFiles(), handlers)
  const settings = modelSettings.parse({
    models: await createTemporaryDirectory(),
    hubEndpoint: `${hub.url}/`,
    threads: 1,
  })
  return { hub, settings, built: getBuildDirectory('pix2struct', settings) }
}

function listEntries({ models }: ModelSettings, pattern: RegExp) {
  return fs.readdirSync(models, { recursive: true, encoding: 'utf8' }).filter((entry) => pattern.test(entry))
}
const listTemporaryEntries = (settings: ModelSettings) => listEntries(settings, /\.(partial|draft|lock)/)

async function buildInSubprocess({ models, hubEndpoint }: ModelSettings, ...killAt: string[]) {
  const script = fileURLToPath(new URL('../testing/build-toy.ts', import.meta.url))
  const env = { ...process.env, PINPAGE_MODELS: models, HF_ENDPOINT: hubEndpoint }
  const child = spawn(process.execPath, [...process.execArgv, script, ...killAt], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const [stdout, [status, signal]] = await Promise.all([text(child.stdout), once(child, 'exit')])
  return { stdout, status, signal }
}

function flipLastBit(path: string) {
  const bytes = fs.readFileSync(path)
  bytes[bytes.length - 1]! ^= 1
  fs.writeFileSync(path, bytes)
}

function supplyWeights(weights: string, files: Record<string, Uint8Array>) {
  fs.mkdirSync(join(weights, 'pix2struct-docvqa-base'), { recursive: true })
  for (const [name, bytes] of Object.entries(files))
    fs.writeFileSync(join(weights, 'pix2struct-docvqa-base', name), bytes)
  return weights
}

test('fetches the pinned revision once, and then needs neither the hub nor the downloads', async () => {
  const { hub, settings } = await createFixture()
  expect(await runToyModel(settings)).toEqual([1])
  fs.rmSync(join(settings.models, 'downloads'), { recursive: true })
  expect(await runToyModel(settings)).toEqual([1])
  const { repository, revision, files } = CATALOG.pix2struct
  expect(hub.requests.map(({ url }) => url)).toEqual(
    Object.keys(files).map((file) => `/${repository}/resolve/${revision}/${file}`),
  )
})

test('explains in one line how to supply weights that the hub denies, and retries on the next call', async () => {
  const { settings } = await createFixture([(response) => response.writeHead(403).end()])
  await expect(runToyModel(settings)).rejects.toThrow(
    /^Could not download model.safetensors of google.*403.*PINPAGE_WEIGHTS=DIR\.$/,
  )
  expect(listTemporaryEntries(settings)).toEqual([])
  expect(await runToyModel(settings)).toEqual([1])
})

test("names the cause when the hub can't be reached", async () => {
  const { hub, settings } = await createFixture()
  hub.close()
  await expect(runToyModel(settings)).rejects.toMatchObject({
    code: 'download_failed',
    message: expect.stringContaining('ECONNREFUSED'),
  })
})

describe('a corrupt build is rebuilt without the network', () => {
  test.each(['second.onnx.data', 'second.onnx', 'packed-tokenizer.json', 'manifest.json'])('%s', async (file) => {
    const { hub, settings, built } = await createFixture()
    await runToyModel(settings)
    hub.close()
    const path = join(built, file)
    const original = fs.readFileSync(path)
    for (const damage of [flipLastBit, fs.truncateSync, fs.rmSync]) {
      damage(path)
      expect(await runToyModel(settings)).toEqual([1])
      expect(fs.readFileSync(path).equals(original)).toBe(true)
    }
  })
})

test('a corrupt download is fetched again before the build', async () => {
  const { hub, settings, built } = await createFixture()
  await runToyModel(settings)
  flipLastBit(join(settings.models, DOWNLOADS, 'model.safetensors'))
  fs.rmSync(built, { recursive: true })
  expect(await runToyModel(settings)).toEqual([1])
  expect(hub.requests).toHaveLength(4)
})

test('two processes at once download and build once', async () => {
  const { hub, settings } = await createFixture([(response) => setTimeout(() => response.end(WEIGHTS), 2_000)])
  const runs = await Promise.all([buildInSubprocess(settings), buildInSubprocess(settings)])
  expect(runs.map(({ status }) => status)).toEqual([0, 0])
  expect(runs.filter(({ stdout }) => stdout.includes('steps'))).toHaveLength(1)
  expect(hub.requests).toHaveLength(3)
  expect(await runToyModel(settings)).toEqual([1])
})

test.each([
  ['a download', 'bytes', [sendFirstHalf(WEIGHTS, 'stall')]],
  ['a build', 'steps', []],
])('a kill during %s leaves no partial output that the next run uses', async (_, unit, handlers) => {
  const { settings, built } = await createFixture(handlers)
  expect(await buildInSubprocess(settings, unit)).toMatchObject({ signal: 'SIGKILL' })
  expect(fs.existsSync(built)).toBe(false)
  expect(listEntries(settings, /\.(partial|draft)/)).not.toEqual([])
  // Backdating the locks avoids waiting for them to become stale.
  for (const lock of listEntries(settings, /\.lock$/)) fs.utimesSync(join(settings.models, lock), 0, 0)
  expect(await runToyModel(settings)).toEqual([1])
  expect(listTemporaryEntries(settings)).toEqual([])
})

describe.skipIf(!fs.existsSync('/dev/full'))('a full disk is reported, and leaves no partial files', () => {
  test('during a download', async () => {
    const { settings } = await createFixture()
    fs.mkdirSync(join(settings.models, DOWNLOADS), { recursive: true })
    fs.symlinkSync('/dev/full', join(settings.models, DOWNLOADS, 'model.safetensors.partial'))
    await expect(runToyModel(settings)).rejects.toThrow('the disk is full')
    expect(listTemporaryEntries(settings)).toEqual([])
    expect(await runToyModel(settings)).toEqual([1])
  })

  test('during a build', async () => {
    const { settings, built } = await createFixture()
    const onProgress = ({ unit }: { unit: string }) => {
      const [draft] = listEntries(settings, /\.draft[^/]*$/)
      if (unit === 'steps') fs.symlinkSync('/dev/full', join(settings.models, draft!, 'second.onnx.data'))
    }
    await expect(ensureBuilt(TOY_MODEL, { settings, onProgress })).rejects.toThrow('the disk is full')
    expect(fs.readdirSync(dirname(built))).toEqual([])
    expect(await runToyModel(settings)).toEqual([1])
  })
})

test('supplied weights need no hub, and changed weights trigger a rebuild', async () => {
  const { hub, settings } = await createFixture()
  const weights = supplyWeights(await createTemporaryDirectory(), createToyFiles(2))
  expect(await runToyModel({ ...settings, weights })).toEqual([2])
  supplyWeights(weights, createToyFiles(3))
  expect(await runToyModel({ ...settings, weights })).toEqual([3])
  expect(hub.requests).toEqual([])
})

test('reports invalid supplied weights', async () => {
  const { settings } = await createFixture()
  const weights = supplyWeights(await createTemporaryDirectory(), { 'config.json': Buffer.from('{}') })
  await expect(runToyModel({ ...settings, weights })).rejects.toThrow('lacks tokenizer.json and model.safetensors')
  supplyWeights(weights, {
    ...createToyFiles(),
    'model.safetensors': Buffer.from('version https://git-lfs.github.com/spec/v1'),
  })
  await expect(runToyModel({ ...settings, weights })).rejects.toThrow('is not a safetensors file')
  await expect(runToyModel({ ...settings, weights: join(weights, 'typo') })).rejects.toThrow('does not exist')
})

test('a fingerprint depends on the model, precision and source, and on no other setting', async () => {
  const computeFingerprint = (overrides: Partial<ModelSettings>) =>
    computeModelFingerprint('pix2struct', modelSettings.parse(overrides))
  const others = [
    { precision: 'fp32' },
    { device: 'cuda' },
    { weights: supplyWeights(await createTemporaryDirectory(), createToyFiles()) },
  ] as const
  expect(
    new Set([
      computeFingerprint({}),
      computeModelFingerprint('smolvlm', modelSettings.parse({})),
      ...others.map(computeFingerprint),
    ]).size,
  ).toBe(5)
  expect(
    computeFingerprint({ threads: 7, models: 'elsewhere', pageCacheMb: 1, weights: await createTemporaryDirectory() }),
  ).toBe(computeFingerprint({}))
})
