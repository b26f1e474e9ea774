import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { getErrorMessage, PinpageError } from '../../core/errors.ts'
import { CATALOG, type ModelName } from '../catalog.ts'
import { createGraph, type WeightFile } from '../graph/graph.ts'
import { mergeAdapter } from '../graph/low-rank.ts'
import { saveGraph } from '../graph/save.ts'
import { packTokenizer } from '../text/pack-tokenizer.ts'
import { getAdapterPath, SUPPLIED_ADAPTER_FILE } from './adapter.ts'
import { isValidBuild, MANIFEST, type ModelContext, type ModelDefinition, readJson, TOKENIZER_FILE } from './built.ts'
import { computeCrc32, computeSha256 } from './checksum.ts'
import { getPrecision, getSuppliedDirectory } from './fingerprint.ts'
import { fetchFromHub } from './hub.ts'
import { withLock } from './lock.ts'
import { renameWithRetries } from './rename.ts'
import { openSafetensors } from './safetensors.ts'

/** Creates `directory` atomically. Of several concurrent processes, only one builds. */
export async function buildModel<Config>(
  definition: ModelDefinition<Config, string>,
  directory: string,
  context: ModelContext,
): Promise<void> {
  const { name } = definition
  try {
    await withLock(directory, async () => {
      if (await isValidBuild(directory)) return
      await removeStagingDirectories(directory)
      const source = await resolveSourceDirectory(name, context)
      const stagingDirectory = `${directory}.draft-${randomUUID()}`
      try {
        await writeBuild(definition, source, stagingDirectory, context)
        await rm(directory, { recursive: true, force: true })
        await renameWithRetries(stagingDirectory, directory)
      } finally {
        await rm(stagingDirectory, { recursive: true, force: true })
      }
    })
  } catch (error) {
    // Another process acquired the stale lock, and finished first.
    if (await isValidBuild(directory)) return
    throw error instanceof PinpageError ? error : createBuildError(error, name, context.settings.models)
  }
}

/** Removes the staging directories of killed builds. */
async function removeStagingDirectories(directory: string): Promise<void> {
  const stagingNames = (await readdir(dirname(directory))).filter((entry) =>
    entry.startsWith(`${basename(directory)}.draft-`),
  )
  for (const stagingDirectory of stagingNames)
    await rm(join(dirname(directory), stagingDirectory), { recursive: true, force: true })
}

async function resolveSourceDirectory(name: ModelName, { settings, onProgress }: ModelContext): Promise<string> {
  const supplied = getSuppliedDirectory(name, settings)
  if (!supplied) return fetchFromHub(name, settings, onProgress)
  const missing = Object.keys(CATALOG[name].files).filter((file) => !existsSync(join(supplied, file)))
  if (missing.length > 0) throw new PinpageError('model_missing', `${supplied} lacks ${missing.join(' and ')}.`)
  return supplied
}

async function writeBuild<Config>(
  { name, graphs }: ModelDefinition<Config, string>,
  source: string,
  stagingDirectory: string,
  { settings, onProgress }: ModelContext,
): Promise<void> {
  await mkdir(stagingDirectory)
  const config = await readJson<Config>(source, 'config.json')
  await writeFile(join(stagingDirectory, 'config.json'), JSON.stringify(config))
  await writeFile(
    join(stagingDirectory, TOKENIZER_FILE),
    JSON.stringify(packTokenizer(await readJson(source, 'tokenizer.json'))),
  )
  const weights = await loadWeights(source, name)
  const parts = Object.entries(graphs).map(([part, define]) => {
    const graph = createGraph(getPrecision(settings))
    define(graph, weights, config)
    return { part, graph }
  })
  const task = `Building ${CATALOG[name].repository}`
  const total = parts.reduce((sum, { graph }) => sum + graph.constants.length, 0)
  let done = 0
  for (const { part, graph } of parts) {
    await saveGraph(graph, join(stagingDirectory, `${part}.onnx`), () =>
      onProgress?.({ task, done: ++done, total, unit: 'steps' }),
    )
  }
  const checksums = await Promise.all(
    (await readdir(stagingDirectory)).map(async (file) => [file, await computeCrc32(join(stagingDirectory, file))]),
  )
  await writeFile(join(stagingDirectory, MANIFEST), JSON.stringify(Object.fromEntries(checksums)))
}

/** The shipped adapter applies only to the pinned weights, on which it was fitted. */
async function loadWeights(source: string, name: ModelName): Promise<WeightFile> {
  const path = join(source, 'model.safetensors')
  const weights = openSafetensors(path)
  const suppliedAdapter = join(source, SUPPLIED_ADAPTER_FILE)
  if (existsSync(suppliedAdapter)) return mergeAdapter(weights, openSafetensors(suppliedAdapter))
  const adapter = getAdapterPath(name)
  const isCompatible = adapter && (await computeSha256(path)) === CATALOG[name].files['model.safetensors']?.sha256
  return isCompatible ? mergeAdapter(weights, openSafetensors(adapter)) : weights
}

function createBuildError(error: unknown, name: ModelName, models: string): PinpageError {
  const { code, syscall } = error as NodeJS.ErrnoException
  const isDiskFull = code === 'ENOSPC' || code === 'EDQUOT'
  const cause = isDiskFull ? 'the disk is full' : getErrorMessage(error).split('\n')[0]
  const hint = syscall ? ' PINPAGE_MODELS names another directory.' : ''
  const message = `Could not build ${CATALOG[name].repository} in ${models}: ${cause}.${hint}`
  return new PinpageError(isDiskFull ? 'encoders_unavailable' : 'model_missing', message, { cause: error })
}
