#!/usr/bin/env node
import { createRequire } from 'node:module'
import { Command, CommanderError } from 'commander'
import { askCommand } from './commands/ask.ts'
import { batchCommand } from './commands/batch.ts'
import { cacheCommand } from './commands/cache.ts'
import { endpointCommand } from './commands/endpoint.ts'
import { evalCommand } from './commands/eval.ts'
import { extractCommand } from './commands/extract.ts'
import { importCommand } from './commands/import.ts'
import { indexCommand } from './commands/index.ts'
import { keysCommand } from './commands/keys.ts'
import { mailCommand } from './commands/mail.ts'
import { mcpCommand } from './commands/mcp.ts'
import { modelsCommand } from './commands/models.ts'
import { searchCommand } from './commands/search.ts'
import { serveCommand } from './commands/serve.ts'
import { tablesCommand } from './commands/tables.ts'
import { trainCommand } from './commands/train.ts'
import { EXIT_ERROR, reportError } from './output.ts'

const { version, description } = createRequire(import.meta.url)('../../package.json')
const program = new Command('pinpage').description(description).version(version)
for (const command of [
  askCommand,
  searchCommand,
  indexCommand,
  extractCommand,
  tablesCommand,
  batchCommand,
  evalCommand,
  serveCommand,
  mcpCommand,
  endpointCommand,
  mailCommand,
  keysCommand,
  trainCommand,
  importCommand,
  modelsCommand,
  cacheCommand,
]) {
  program.addCommand(command)
}

/** Commander exits with 1 on bad usage, and here 1 means "no answer". */
function throwOnExit(command: Command): void {
  command.exitOverride().commands.forEach(throwOnExit)
}

function exitWithError(error: unknown): never {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : EXIT_ERROR)
  // EPIPE means that the pipe's reader, such as `head`, has exited.
  if ((error as NodeJS.ErrnoException | undefined)?.code !== 'EPIPE') reportError(error)
  process.exit(EXIT_ERROR)
}

const ignoreEvent = (): void => undefined

process.on('uncaughtException', exitWithError)
// No result goes to stderr, and a server has none on stdout, so failed writes there aren't fatal.
process.stderr.on('error', ignoreEvent)
for (const server of [serveCommand, endpointCommand]) {
  server.hook('preAction', () => void process.stdout.on('error', ignoreEvent))
}
// A write over `ulimit -f` then fails with EFBIG. The file-locking libraries exit on this signal if it has no listener.
process.on('SIGXFSZ', ignoreEvent)
throwOnExit(program)
await program.parseAsync().catch(exitWithError)
