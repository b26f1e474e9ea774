import { Command } from 'commander'
import { listFiles } from '../../local/list-files.ts'
import { type BackendOptions, passwordOption, serverOption, withBackend } from '../backend.ts'
import { formatPageCount, print, printJson, reportError } from '../output.ts'

export const indexCommand = new Command('index')
  .description('Index files, or directories of them, ahead of any question')
  .argument('<file...>')
  .option('--json', 'print a line of JSON for each file')
  .addOption(passwordOption)
  .addOption(serverOption)
  .action(indexFiles)

async function indexFiles(paths: string[], options: BackendOptions & { json?: boolean }): Promise<void> {
  const files = await listFiles(paths)
  await withBackend(options, async (backend, signal) => {
    for (const file of files) {
      try {
        const indexed = (await backend.open(file, { ...options, signal })).files[0]!
        const { id, pageCount, warnings } = indexed
        if (options.json) printJson({ file, ...indexed })
        else print(`${id}  ${file}  ${formatPageCount(pageCount)}`, ...warnings.map((warning) => `  ${warning}`))
      } catch (error) {
        signal.throwIfAborted()
        reportError(error)
      }
    }
  })
}
