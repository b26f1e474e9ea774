import { Command } from 'commander'
import { stripControlCharacters } from '../../core/text/control-characters.ts'
import { type BackendOptions, modeOption } from '../backend.ts'
import { waitForShutdownSignal } from '../signals.ts'

export const mcpCommand = new Command('mcp')
  .description('Serve the files of directories to an MCP client, over stdio')
  .argument('<directory...>')
  .addOption(modeOption)
  .action(serveMcp)

async function serveMcp(directories: string[], { mode }: Pick<BackendOptions, 'mode'>): Promise<void> {
  const { serveDirectories } = await import('../../local/mcp/serve-directories.ts')
  await serveDirectories(directories, {
    settings: mode ? { mode } : {},
    stopped: waitForShutdownSignal(),
    onError: ({ message }) => console.error(`pinpage: ${stripControlCharacters(message)}`),
  })
  // An aborted call that is still running would restart the engine's workers.
  process.exit(0)
}
