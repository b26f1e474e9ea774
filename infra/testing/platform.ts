import { once } from 'node:events'
import { cp, glob, readFile, rm, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { startServer } from '../../test/testing/loopback.ts'
import { ROOT, startProgram } from '../../test/testing/programs.ts'

/** Under infra/, so that SST's components import the packages in infra/node_modules. */
export const PLATFORM = join(ROOT, 'infra/.sst/platform')

/**
 * Runs the real `sst install` in `directory`, which becomes a new clone with no provider installed, and copies the
 * components that it writes to `PLATFORM`. The CLI bundles and evaluates the config, and resolves its providers from
 * a mock registry. The downloads of Pulumi, Bun and the providers are skipped.
 */
export async function installPlatform(directory: string) {
  for await (const path of glob(['sst.config.ts', 'infra/*.ts'], { cwd: ROOT })) {
    await cp(join(ROOT, path), join(directory, path))
  }
  for (const name of ['packages', 'node_modules']) await symlink(join(ROOT, name), join(directory, name))

  const registry = await startServer(async ({ request, response }) => {
    const [, scope, name, version] = request.url!.split('/')
    const manifest = await readFile(join(ROOT, `infra/node_modules/${scope}/${name}/package.json`), 'utf8').catch(
      () => '{}',
    )
    response.writeHead(JSON.parse(manifest).version === version ? 200 : 404).end(manifest)
  })
  const environment = {
    HOME: directory,
    NPM_REGISTRY: registry.url,
    // Any other request fails at the mock.
    HTTPS_PROXY: registry.url,
    SST_BUN_PATH: '/bin/true',
    SST_SKIP_DEPENDENCY_CHECK: '1',
    SST_TELEMETRY_DISABLED: '1',
  }
  const args = [join(ROOT, 'node_modules/sst/bin/sst.mjs'), 'install', '--stage', 'trial', '--print-logs']
  const cli = startProgram(process.execPath, args, environment, directory)
  const [status] = await once(cli.child, 'close').finally(registry.stop)
  if (status !== 0) throw new Error(`sst install failed:\n${cli.output()}`)

  await rm(PLATFORM, { recursive: true, force: true })
  await cp(join(directory, '.sst/platform'), PLATFORM, { recursive: true })
  await writeFile(join(PLATFORM, 'bun.d.ts'), "declare module 'bun' {\n  export type Shell = unknown\n}\n")
}
