import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { type CommandResult, createTemporaryDirectory, PINPAGE, printRatios, runCommand } from './measure.ts'

const CAMELOT_METHODS = ['lattice', 'stream', 'hybrid']

/** `pinpage tables` with nothing cached, and each of Camelot's methods, on the files that `labelsPath` lists. */
export async function compareWithCamelot(labelsPath: string, peer: readonly string[]): Promise<void> {
  const lines = (await readFile(labelsPath, 'utf8')).trim().split('\n')
  const files = lines.map((line) => join(dirname(labelsPath), JSON.parse(line).files[0]))
  await using directory = await createTemporaryDirectory()
  const pinpageResult = await runCommand([...PINPAGE, 'tables', ...files, '--json'], { PINPAGE_STORE: directory.path })
  for (const method of CAMELOT_METHODS) {
    const peerResult = await runCommand([...peer, method, labelsPath])
    printRatios(`Tables of ${files.length} PDFs, ${method}`, summariseRun(peerResult), summariseRun(pinpageResult))
  }
}

function summariseRun({ wallMs, peakMb }: CommandResult): Record<string, number> {
  return { 'whole run, ms': wallMs, 'peak memory, MB': peakMb }
}
