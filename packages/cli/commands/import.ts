import { Command } from 'commander'
import { createScorerOptions, outOption, type ScorerOptions } from '../head-options.ts'
import { print } from '../output.ts'
import { formatHeadsHint, saveHead } from '../save-head.ts'

export const importCommand = new Command('import')
  .description('Convert a published PyTorch checkpoint of the scorer or the fusion head, running no code from it')
  .argument('<checkpoint>', 'a file that torch.save wrote')
  .addOption(outOption)
  .action(importCheckpoint)
for (const option of createScorerOptions('pix2struct')) importCommand.addOption(option)

async function importCheckpoint(
  path: string,
  { out, encoder, attentionHeads, pooling }: ScorerOptions & { out: string },
): Promise<void> {
  const [{ convertCheckpoint }, { withInput }] = await Promise.all([
    import('../../training/import/convert.ts'),
    import('../../local/read-input.ts'),
  ])
  const { kind, file, bytes } = await withInput(path, async (checkpoint) =>
    convertCheckpoint(checkpoint, 'The file', { encoder, heads: attentionHeads, pooling }),
  )
  print(`${await saveHead(out, file, bytes)}: ${kind}`, formatHeadsHint(out))
}
