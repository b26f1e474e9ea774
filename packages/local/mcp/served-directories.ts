import { realpath, stat } from 'node:fs/promises'
import { isAbsolute, relative, resolve, sep } from 'node:path'
import { uniq } from 'es-toolkit'
import { PinpageError } from '../../core/errors.ts'
import { listFilesWithoutLinks } from '../list-files.ts'

/** The real paths of `directories`. Throws if one isn't a directory. */
export function resolveRoots(directories: readonly string[]): Promise<string[]> {
  return Promise.all(
    directories.map(async (directory) => {
      if ((await stat(directory).catch(() => undefined))?.isDirectory()) return realpath(directory)
      const message = `directory must be an existing directory, received ${JSON.stringify(directory)}.`
      throw new PinpageError('invalid_request', message)
    }),
  )
}

/** Sorted. A symbolic link is skipped: its target is either listed under its own path, or not served. */
export async function listServedFiles(directories: readonly string[]): Promise<string[]> {
  return uniq(await listFilesWithoutLinks(directories)).sort()
}

/**
 * The real paths that `path` denotes, relative to each of `roots`. A path that is outside the roots, hidden or of
 * another `kind` is omitted as a missing one is, so that the result doesn't reveal whether it exists.
 */
export async function resolveServedPaths(
  path: string,
  kind: 'file' | 'directory',
  roots: readonly string[],
): Promise<string[]> {
  const candidates = roots.map(async (root) => {
    const candidate = resolve(root, path)
    // On Windows, resolving a UNC path connects to its host.
    if (candidate.startsWith('\\\\') && !isServed(candidate, roots)) return []
    const realPath = await realpath(candidate).catch(() => undefined)
    if (!realPath || !isServed(realPath, roots)) return []
    const stats = await stat(realPath).catch(() => undefined)
    return (kind === 'file' ? stats?.isFile() : stats?.isDirectory()) ? [realPath] : []
  })
  return uniq((await Promise.all(candidates)).flat())
}

function isServed(path: string, roots: readonly string[]): boolean {
  return roots.some((root) => {
    const relativePath = relative(root, path)
    // This rejects both `..` and a hidden name. A path on another Windows drive is absolute.
    return !isAbsolute(relativePath) && !relativePath.split(sep).some((segment) => segment.startsWith('.'))
  })
}
