import { access, constants, stat } from 'node:fs/promises'
import { dirname, extname } from 'node:path'
import { PinpageError } from '../core/errors.ts'

/**
 * Validates the output `path` of `option` before any work starts.
 * An option without its value consumes the next argument, which is an input file, so `extension` is checked too.
 */
export async function checkOutputPath(option: string, path: string, extension?: string): Promise<void> {
  const throwPathError = (problem: string): never => {
    throw new PinpageError('invalid_request', `${option} can't write ${path}: ${problem}.`)
  }
  if (extension && extname(path).toLowerCase() !== extension) throwPathError(`its name must end in ${extension}`)
  const stats = await stat(path).catch(() => undefined)
  if (stats?.isDirectory()) throwPathError('it is a directory')
  await access(stats ? path : dirname(path), constants.W_OK).catch(({ code }: NodeJS.ErrnoException) =>
    throwPathError(code === 'ENOENT' ? 'its directory does not exist' : "you don't have permission"),
  )
}
