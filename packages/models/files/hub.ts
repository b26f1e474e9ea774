import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { PinpageError } from '../../core/errors.ts'
import type { OnProgress } from '../../core/progress.ts'
import { CATALOG, getDirectoryName, type ModelName } from '../catalog.ts'
import type { ModelSettings } from '../settings.ts'
import { computeSha256 } from './checksum.ts'
import { downloadFile } from './download.ts'
import { withLock } from './lock.ts'

/** Returns the directory of a model's hub files, after downloading any that is missing or corrupt. */
export function fetchFromHub(name: ModelName, settings: ModelSettings, onProgress?: OnProgress): Promise<string> {
  const { repository, revision, files } = CATALOG[name]
  const directory = join(settings.models, 'downloads', `${getDirectoryName(name)}-${revision.slice(0, 8)}`)
  return withLock(join(directory, 'files'), async () => {
    for (const [file, pin] of Object.entries(files)) {
      const path = join(directory, file)
      const expected = pin?.sha256 ?? (await readFile(`${path}.sha256`, 'utf8').catch(() => undefined))
      if (expected && expected === (await computeSha256(path).catch(() => undefined))) continue
      const url = `${settings.hubEndpoint.replace(/\/+$/, '')}/${repository}/resolve/${revision}/${file}`
      const onBytes =
        file === 'model.safetensors' ? createProgressReporter(`Downloading ${repository}`, onProgress) : undefined
      const sha256 = await downloadFile({ url, path, pin, token: settings.hubToken, onBytes }).catch((error) => {
        throw error instanceof PinpageError ? createDownloadError(error, name, file) : error
      })
      if (!pin) await writeFile(`${path}.sha256`, sha256)
    }
    return directory
  })
}

function createProgressReporter(task: string, onProgress?: OnProgress): (done: number, total: number) => void {
  let reportedAt = 0
  return (done, total) => {
    if (done < total && Date.now() - reportedAt < 100) return
    reportedAt = Date.now()
    onProgress?.({ task, done, total, unit: 'bytes' })
  }
}

function createDownloadError(error: PinpageError, name: ModelName, file: string): PinpageError {
  const { repository, files } = CATALOG[name]
  const hint = `put ${Object.keys(files).join(', ')} in DIR/${getDirectoryName(name)} and set PINPAGE_WEIGHTS=DIR`
  const message = `Could not download ${file} of ${repository}: ${error.message}. To supply it yourself, ${hint}.`
  return new PinpageError(error.code, message, { cause: error })
}
