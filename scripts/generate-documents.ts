import { Command } from 'commander'
import { range } from 'es-toolkit'
import { z } from 'zod'
import { readSettings } from '../packages/core/settings.ts'
import { createOpener } from '../packages/documents/opener.ts'
import { documentSettings } from '../packages/documents/settings.ts'
import { generateDocuments } from '../packages/training/generator/generate.ts'

const optionsSchema = z.object({
  count: z.coerce.number().int().min(1),
  seed: z.coerce.number().int(),
  scanShare: z.coerce.number().min(0).max(1),
})

const command: Command = new Command('generate-documents')
  .description('Writes labelled training documents, and generated.jsonl with their questions.')
  .argument('<directory>', 'the output directory')
  .option('--count <number>', 'how many documents', '340')
  .option('--seed <number>', 'the same seed gives the same documents', '1')
  .option('--scan-share <fraction>', 'the fraction that are degraded as scans, from 0 to 1', '0.25')
  .parse()

const parsed = optionsSchema.safeParse(command.opts())
if (!parsed.success) command.error(z.prettifyError(parsed.error), { exitCode: 2 })

const opener = createOpener(readSettings(documentSettings, process.env))

async function renderPdf(pdf: Uint8Array, longestEdge: number): Promise<Uint8Array[]> {
  const file = await opener.open({ tenant: 'generator', id: 'generated', bytes: async () => pdf })
  const pages = range(file.pageCount).map((index) => file.render(index + 1, { longestEdge, format: 'png' }))
  return Promise.all(pages).finally(() => file.close())
}

console.log(await generateDocuments({ ...parsed.data, directory: command.args[0]!, render: renderPdf }))
await opener.close()
