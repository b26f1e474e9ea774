import { execFile } from 'node:child_process'
import { writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'

const PROGRAM = `
import { createPinpage } from 'pinpage'
import { createClient } from 'pinpage/client'
const pinpage = await createPinpage()
const { answer } = await pinpage.ask('What is the agreement number?', 'node_modules/pinpage/samples/agreement.pdf')
console.log(answer, typeof createClient)
`

async function runProgram(cwd: string, program: string, ...args: string[]) {
  const env = { ...process.env, ONNXRUNTIME_NODE_INSTALL: 'skip', PINPAGE_STORE: join(cwd, 'store') }
  return (await promisify(execFile)(program, args, { cwd, env })).stdout
}

test.each([
  [
    'its tarball',
    async (directory: string) => `./${(await runProgram(directory, 'npm', 'pack', '--silent', resolve('.'))).trim()}`,
  ],
  ['a git URL', async () => `git+${pathToFileURL(resolve('.'))}`],
])('the command and the library run when installed from %s', async (_, getSource) => {
  const directory = await createTemporaryDirectory()
  await writeFile(join(directory, 'package.json'), '{ "private": true, "type": "module" }')
  await writeFile(join(directory, 'program.js'), PROGRAM)
  await runProgram(directory, 'npm', 'install', await getSource(directory))
  const command = join(directory, 'node_modules/.bin/pinpage')
  expect(
    await runProgram(directory, command, 'ask', 'What is the governing law?', resolve('samples/agreement.pdf')),
  ).toContain('Oregon')
  expect(await runProgram(directory, process.execPath, 'program.js')).toBe('MSA-2025-0417 function\n')
})
