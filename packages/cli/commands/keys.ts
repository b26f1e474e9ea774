import { Command } from 'commander'
import type { Store } from '../../core/ports/store.ts'
import { print, printJson } from '../output.ts'

export const keysCommand = new Command('keys').description("Make, list and revoke the API's keys")

keysCommand
  .command('create')
  .description("Print a new key. Only its hash is stored, so it can't be shown again")
  .argument(
    '<tenant>',
    "whose documents it reaches; `local` is the command line's, and `serve` that of calls without a key",
  )
  .action(async (tenant: string) => {
    const { createKey, store } = await openKeys()
    print(await createKey(tenant, store))
  })

keysCommand
  .command('list')
  .description('List the keys by their ids')
  .option('--json', 'print a line of JSON for each')
  .action(async ({ json }: { json?: boolean }) => {
    const { listKeys, store } = await openKeys()
    for (const key of await listKeys(store)) {
      if (json) printJson(key)
      else print(`${key.id}  ${key.createdAt}  ${key.revokedAt ? 'revoked' : 'active '}  ${key.tenant}`)
    }
  })

keysCommand
  .command('revoke')
  .description('Make a key stop working at once')
  .argument('<key>', 'the key, or its id from the list')
  .action(async (key: string) => {
    const { revokeKey, store } = await openKeys()
    const { id, tenant } = await revokeKey(key, store)
    print(`Revoked ${id}, a key of ${tenant}`)
  })

async function openKeys(): Promise<typeof import('../../service/api-keys.ts') & { store: Store }> {
  const [keys, { openStore }, { loadSettings }] = await Promise.all([
    import('../../service/api-keys.ts'),
    import('../../local/open-store.ts'),
    import('../../local/settings.ts'),
  ])
  return { ...keys, store: await openStore(loadSettings().store) }
}
