import { readdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { answerSchema } from '../../packages/core/answer.ts'
import { createTemporaryDirectory } from '../../packages/core/testing/temporary-directory.ts'
import { createTestPdf, layOutLines } from '../../packages/documents/testing/create-pdf.ts'
import { runPinpage } from './command.ts'

/** A delivery note whose approval code is stamped at an angle. */
export function createStampedPdf(): Promise<Uint8Array> {
  const lines = layOutLines([
    'Delivery note',
    'Customer: Fernwick Bakery',
    'Carrier: Northline Freight',
    'Approval code:',
  ])
  return createTestPdf([[...lines, { text: '58213', x: 170, y: 185, size: 22, bold: true, angle: -32 }]])
}

/** Runs `pinpage ask` with no mode set, on a new store. */
export async function askInDefaultMode(question: string, bytes: Uint8Array, variables: Record<string, string> = {}) {
  const directory = await createTemporaryDirectory()
  const [file, store] = [join(directory, 'document'), join(directory, 'store')]
  await writeFile(file, bytes)
  const { stdout } = await runPinpage(['ask', '--json', question, file], {
    ...variables,
    PINPAGE_STORE: store,
    PINPAGE_MODE: '',
  })
  const keys = await readdir(store, { recursive: true })
  return { answer: answerSchema.parse(JSON.parse(stdout)), hasReadImage: keys.some((key) => key.includes('smolvlm')) }
}
