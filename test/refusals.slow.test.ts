import { readdir, truncate, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { LIMITS } from '../packages/core/limits.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { readFixture } from '../packages/documents/testing/invoice.ts'
import { REJECTED_FILES } from '../packages/documents/testing/rejected-files.ts'
import { runWithLimits } from './testing/resource-limits.ts'

// CPU time, unlike wall time, doesn't depend on the machine's load.
const RESOURCE_LIMITS = { memoryMegabytes: 700, cpuSeconds: 10 }

async function expectRefusal(
  question: string,
  message: RegExp,
  write: (path: string) => Promise<void>,
  limits = RESOURCE_LIMITS,
) {
  const directory = await createTemporaryDirectory()
  await write(join(directory, 'file'))
  const { status, stdout, stderr } = await runWithLimits(['ask', question, 'file'], directory, limits).ended
  expect({ status, stdout, lines: stderr.trim().split('\n') }).toEqual({
    status: 2,
    stdout: '',
    lines: [expect.stringMatching(message)],
  })
  const stored = await readdir(directory, { recursive: true })
  expect(stored.filter((path) => path.includes('documents'))).toEqual([])
}

test.each(REJECTED_FILES)(
  'the command rejects %s within its resource limits',
  async (_, createFile, _code, message) => {
    await expectRefusal('Who?', message, async (path) => writeFile(path, await createFile()))
  },
)

test('it rejects too many bytes without reading them', async () => {
  await expectRefusal('Who?', /1001 MB, and the limit is 1000 MB/, async (path) => {
    await writeFile(path, '%PDF-1.7\n')
    await truncate(path, LIMITS.fileBytes + 1)
  })
})

// These files are within the byte limit, so they are rejected only after some parsing.
const HIGHER_RESOURCE_LIMITS = { memoryMegabytes: 2000, cpuSeconds: 60 }

test('it rejects Markdown of millions of lines', async () => {
  const markdown = `# List\n${'- a *b*\n'.repeat(3_000_000)}`
  await expectRefusal('Who?', /limit of 10,000 pages/, (path) => writeFile(path, markdown), HIGHER_RESOURCE_LIMITS)
})

test('it rejects a DOCX of millions of elements', async () => {
  const parts = unzipSync(readFixture('invoice.docx'))
  const xml = strFromU8(parts['word/document.xml']!).replace('<w:body>', `$&${'<w:p/>'.repeat(7_000_000)}`)
  const docx = zipSync({ ...parts, 'word/document.xml': strToU8(xml) }, { level: 1 })
  await expectRefusal('Who?', /memory than the limit of 1 GB/, (path) => writeFile(path, docx), HIGHER_RESOURCE_LIMITS)
})

test('it rejects a long question', async () => {
  const question = 'a'.repeat(LIMITS.questionCharacters + 1)
  await expectRefusal(question, /1001 characters, and the limit is 1000/, (path) => writeFile(path, 'Some text.'))
})

test.runIf(process.platform === 'linux')('the memory limit is enforced', async () => {
  const directory = await createTemporaryDirectory()
  await writeFile(join(directory, 'file'), '%PDF-1.7\n')
  await truncate(join(directory, 'file'), LIMITS.fileBytes)
  expect((await runWithLimits(['ask', 'Who?', 'file'], directory, RESOURCE_LIMITS).ended).stderr).toMatch(
    /alloc|memory/i,
  )
})
