import type { Stats } from 'node:fs'
import { lstat, readdir, realpath, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { PinpageError } from '../core/errors.ts'

/** Replaces each directory in `paths` by its files, recursively and sorted, without hidden ones. */
export async function listFiles(paths: readonly string[]): Promise<string[]> {
  const files = await expandPaths(paths, [])
  if (files.length === 0) throw new PinpageError('not_found', `There are no files in ${paths.join(', ')}.`)
  return files
}

/** As `listFiles`, but it skips the symbolic links in a directory, and the result may be empty. */
export function listFilesWithoutLinks(paths: readonly string[]): Promise<string[]> {
  return expandPaths(paths, [], lstat)
}

/** `ancestors` are the real paths of the enclosing directories. A symbolic link to one of them is skipped. */
async function expandPaths(
  paths: readonly string[],
  ancestors: readonly string[],
  getStats: (path: string) => Promise<Stats> = stat,
): Promise<string[]> {
  const lists = await Promise.all(
    paths.map(async (path) => {
      // An error for a path is reported when it is read.
      const stats = await getStats(path).catch(() => undefined)
      // Reading a named pipe blocks, so one is read only if it is an argument.
      if (ancestors.length > 0 && stats && !stats.isFile() && !stats.isDirectory()) return []
      const names = stats?.isDirectory() && (await readdir(path).catch(() => undefined))
      if (!names) return [path]
      const realPath = await realpath(path)
      if (ancestors.includes(realPath)) return []
      const visible = names.filter((name) => !name.startsWith('.')).sort()
      return expandPaths(
        visible.map((name) => join(path, name)),
        [...ancestors, realPath],
        getStats,
      )
    }),
  )
  return lists.flat()
}
