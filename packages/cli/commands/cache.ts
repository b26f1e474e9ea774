import { Command } from 'commander'
import type { Cache } from '../../local/cache.ts'
import { formatPageCount, print, printJson, reportError } from '../output.ts'

type Selection = { all?: boolean; tenant?: string }

export const cacheCommand = new Command('cache').description('List, copy or remove stored documents')

const tenantOption = ['--tenant <name>', 'only this tenant, in place of `local` and `serve`'] as const
const documentArgument = ['[document...]', 'a file, an id, or the first 8 or more characters of one'] as const

cacheCommand
  .command('list', { isDefault: true })
  .description('List the stored documents')
  .option('--json', 'print a line of JSON for each')
  .option(...tenantOption)
  .action(async ({ json, tenant }: { json?: boolean; tenant?: string }) => {
    const [{ openCache }, { LOCAL_TENANT }] = await Promise.all([
      import('../../local/cache.ts'),
      import('../../core/engine.ts'),
    ])
    for await (const document of (await openCache(tenant)).list()) {
      const { id, name = '', pageCount, storedBytes, error } = document
      const pages = error ? 'unsupported' : pageCount === undefined ? 'unfinished' : formatPageCount(pageCount)
      const label = (error ?? name) + (document.tenant === (tenant ?? LOCAL_TENANT) ? '' : ` (${document.tenant})`)
      if (json) printJson(document)
      else print(`${id}  ${pages.padStart(11)}  ${(storedBytes / 1e6).toFixed(1).padStart(7)} MB  ${label}`)
    }
  })

cacheCommand
  .command('remove')
  .alias('rm')
  .description('Remove documents and everything derived from them')
  .argument(...documentArgument)
  .option('--all', 'remove every document')
  .option(...tenantOption)
  .action(async (names: string[], selection: Selection, command: Command) => {
    const { cache, selected } = await selectDocuments(names, selection, command)
    for (const name of selected) await cache.remove(name).then((id) => print(`Removed ${id}`), reportError)
    await cache.purgeIndex()
  })

cacheCommand
  .command('copy')
  .description('Copy documents to another tenant')
  .argument(...documentArgument)
  .requiredOption('--to <tenant>', 'the target tenant; `serve` is that of a server without keys')
  .option('--all', 'copy every document')
  .option(...tenantOption)
  .action(async (names: string[], { to, ...selection }: Selection & { to: string }, command: Command) => {
    const { cache, selected } = await selectDocuments(names, selection, command)
    for (const name of selected) await cache.copy(name, to).then((id) => print(`Copied ${id}`), reportError)
  })

async function selectDocuments(
  names: string[],
  { all, tenant }: Selection,
  command: Command,
): Promise<{ cache: Cache; selected: string[] }> {
  if (names.length > 0 === Boolean(all)) command.error(`error: name the documents to ${command.name()}, or give --all`)
  const cache = await (await import('../../local/cache.ts')).openCache(tenant)
  return { cache, selected: all ? await cache.listIds() : names }
}
