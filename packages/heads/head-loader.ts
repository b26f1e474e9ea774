// biome-ignore-all lint/correctness/noNodejsModules: only hosts that have a disk import this file.
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { getErrorMessage, PinpageError } from '../core/errors.ts'
import type { HeadSettings } from '../core/head-settings.ts'
import type { HeadSources } from './heads.ts'

/** Loads a head from the `heads` directory if it is there, otherwise from the `shipped` directory. */
export function createHeadLoader(
  { heads }: Pick<HeadSettings, 'heads'>,
  shipped: string = fileURLToPath(new URL('../../packages/heads/weights', import.meta.url)),
): HeadSources['load'] {
  return async (file) => {
    for (const directory of heads ? [heads, shipped] : [shipped]) {
      const files = await readdir(directory).catch((cause): never => {
        throw new PinpageError('invalid_setting', `The heads directory can't be read: ${getErrorMessage(cause)}.`, {
          cause,
        })
      })
      if (files.includes(file)) return readFile(join(directory, file))
    }
    throw new PinpageError('model_missing', `There is no head ${file}. Fit one with pinpage train.`)
  }
}
