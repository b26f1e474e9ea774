import { execFileSync } from 'node:child_process'
import { mkdir, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../core/testing/temporary-directory.ts'
import { listFiles } from './list-files.ts'

test('skips a link to an enclosing directory, and a named pipe that is not an argument', async () => {
  const directory = await createTemporaryDirectory()
  const [file, pipe] = [join(directory, 'sub/a.pdf'), join(directory, 'pipe')]
  await mkdir(join(directory, 'sub'))
  await writeFile(file, '')
  await symlink('..', join(directory, 'sub/parent'))
  execFileSync('mkfifo', [pipe])
  expect(await listFiles([directory])).toEqual([file])
  expect(await listFiles([pipe])).toEqual([pipe])
})
