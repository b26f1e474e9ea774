import { readFile, stat } from 'node:fs/promises'
import { basename } from 'node:path'
import { types } from 'node:util'
import { getErrorMessage, PinpageError } from '../core/errors.ts'
import { checkFileSize } from '../core/indexing/index-document.ts'

/** A file's path, or its bytes. */
export type FileInput = string | Uint8Array

const MESSAGES_BY_CODE: Record<string, string> = {
  ENOENT: 'There is no such file.',
  ENOTDIR: 'There is no such file.',
  EISDIR: 'It is a directory, not a file.',
  EACCES: "You don't have permission to read it.",
}

/** Runs `callback` on the bytes of `file`. A non-retryable error's message is prefixed with the path. */
export async function withInput<Result>(
  file: FileInput,
  callback: (bytes: Uint8Array, name?: string) => Promise<Result>,
): Promise<Result> {
  // Not `instanceof`, which fails for bytes from another realm, as under Jest.
  if (types.isUint8Array(file)) return callback(file)
  if (typeof file !== 'string') throw new PinpageError('invalid_request', 'A file is a path or a Uint8Array.')
  try {
    return await callback(await readPath(file), basename(file))
  } catch (error) {
    if (!(error instanceof PinpageError) || error.retryable) throw error
    throw new PinpageError(error.code, `${file}: ${error.message}`, { cause: error, retryable: false })
  }
}

/** The path of each of `files`, or undefined for one that is given as bytes. */
export function getInputPaths(files: FileInput | readonly FileInput[]): (string | undefined)[] {
  return [files].flat().map((file) => (typeof file === 'string' ? file : undefined))
}

async function readPath(path: string): Promise<Uint8Array> {
  const throwReadError = (error: NodeJS.ErrnoException): never => {
    const code = error.code === 'ENOENT' ? 'not_found' : 'invalid_request'
    throw new PinpageError(code, MESSAGES_BY_CODE[error.code ?? ''] ?? getErrorMessage(error), { cause: error })
  }
  const stats = await stat(path).catch(throwReadError)
  // A pipe has no size until it has been read.
  if (stats.isFile()) checkFileSize(stats.size)
  return readFile(path).catch(throwReadError)
}
