import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { mapValues, median } from 'es-toolkit'
import { createClient } from '../../packages/api/client/index.ts'
import type { Mode } from '../../packages/core/modes.ts'
import { createScannedPdf } from '../../packages/documents/testing/create-scan.ts'
import { createLocalEngine } from '../../packages/local/engine.ts'
import { createPinpage } from '../../packages/local/pinpage.ts'
import { startServer } from '../../packages/local/server/server.ts'
import { createDocument, createScans, QUESTIONS } from './documents.ts'
import { createTemporaryDirectory, measureMs, PINPAGE, runCommand } from './measure.ts'

/** Times each interface, on a new document and then on the indexed one. */
export async function benchmarkByLength(
  pageCounts: readonly number[],
  { mode, scanned }: { mode: Mode; scanned: boolean },
): Promise<void> {
  const rows: Record<string, object> = {}
  for (const pageCount of pageCounts) {
    const pdf = scanned ? await createScannedPdf(await createScans(pageCount)) : await createDocument(pageCount)
    rows[`${pageCount} pages`] = mapValues(await timeInterfaces(pdf, mode), Math.round)
  }
  console.log(`${scanned ? 'Scanned' : 'Born-digital'}, in mode ${mode}`)
  console.table(rows)
}

async function timeInterfaces(pdf: Uint8Array, mode: Mode): Promise<Record<string, number>> {
  await using directory = await createTemporaryDirectory()
  const [file, store] = [join(directory.path, 'document.pdf'), join(directory.path, 'store')]
  await writeFile(file, pdf)
  const askByCommand = (question: string) =>
    runCommand([...PINPAGE, 'ask', question, file, '--mode', mode], { PINPAGE_STORE: store })
  const first = await askByCommand(QUESTIONS[0]!)
  const commandMs = await measureMedianMs(askByCommand)

  const pinpage = await createPinpage({ store, mode })
  const libraryFirstMs = await measureMs(() => pinpage.ask(QUESTIONS[0]!, file))
  const document = await pinpage.open(file)
  const libraryMs = await measureMedianMs((question) => document.ask(question))
  await pinpage.close()

  const local = await createLocalEngine({ store, mode })
  const server = await startServer(local, { port: 0, log: () => {} })
  const client = createClient({ url: server.url })
  const askOverHttp = (question: string) => client.ask(document.files[0]!.id, question)
  const httpFirstMs = await measureMs(() => askOverHttp(QUESTIONS[0]!))
  const httpMs = await measureMedianMs(askOverHttp)
  await server.close()
  await local.close()

  return {
    'first answer, ms': first.wallMs,
    'peak MB': first.peakMb,
    'command, ms': commandMs,
    'library, cold': libraryFirstMs,
    'library, warm': libraryMs,
    'HTTP, cold': httpFirstMs,
    'HTTP, warm': httpMs,
  }
}

async function measureMedianMs(ask: (question: string) => Promise<unknown>): Promise<number> {
  const times: number[] = []
  for (const question of QUESTIONS) times.push(await measureMs(() => ask(question)))
  return median(times)
}
