import { execFileSync } from 'node:child_process'
import { chmod, mkdir, readdir, stat, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { encodeUtf8 } from '../core/bytes.ts'
import { listStoreKeys, testStoreContract } from '../core/testing/store-contract.ts'
import { createTemporaryDirectory } from '../core/testing/temporary-directory.ts'
import { createDirectoryStore } from './directory-store.ts'

testStoreContract(async () => createDirectoryStore(await createTemporaryDirectory()))

test.each(['../x', 'a/../../x', '/etc/x', 'a\\..\\x', '.scratch/x'])('rejects the key %s', async (key) => {
  const store = createDirectoryStore(await createTemporaryDirectory())
  await expect(store.put(key, encodeUtf8('x'))).rejects.toMatchObject({ code: 'invalid_request' })
  await expect(store.get(key)).rejects.toMatchObject({ code: 'invalid_request' })
})

test('is readable only by its owner, and removes empty directories on delete', async () => {
  const directory = join(await createTemporaryDirectory(), 'store')
  const store = createDirectoryStore(directory)
  await store.put('a/b/c', encodeUtf8('x'))
  expect((await stat(directory)).mode & 0o077).toBe(0)
  await store.delete('a/b/c')
  expect(await readdir(directory, { recursive: true })).toEqual(['.scratch'])
})

test('reports an unwritable directory as a retryable error', async () => {
  const file = join(await createTemporaryDirectory(), 'file')
  await writeFile(file, '')
  await expect(createDirectoryStore(file).put('a', encodeUtf8('x'))).rejects.toMatchObject({
    code: 'store_unavailable',
    retryable: true,
  })
})

test('omits from an inbox listing the paths that are not readable files', async () => {
  const directory = await createTemporaryDirectory()
  const store = createDirectoryStore(directory)
  for (const key of ['inbox/acme/z.pdf', 'inbox/beta/a.pdf']) await store.put(key, encodeUtf8('x'))
  const getPath = (name: string) => join(directory, 'inbox/acme', name)
  await symlink('loop', getPath('loop'))
  await symlink('..', getPath('parent'))
  await symlink(import.meta.filename, getPath('outside'))
  await symlink('missing', getPath('dangling'))
  execFileSync('mkfifo', [getPath('pipe')])
  await mkdir(getPath('private'), { mode: 0 })
  onTestFinished(() => chmod(getPath('private'), 0o700))
  expect(await listStoreKeys(store, 'inbox/')).toEqual(['inbox/acme/z.pdf', 'inbox/beta/a.pdf'])
  expect(await store.get('inbox/acme/outside')).toBeUndefined()
})

test("doesn't put a key in an error message, since that is logged", async () => {
  const store = createDirectoryStore(await createTemporaryDirectory())
  const error = await store.put('secret'.repeat(50), encodeUtf8('x')).catch((cause) => cause)
  expect(error.message).toMatch(/failed: ENAMETOOLONG: name too long, rename$/)
})
