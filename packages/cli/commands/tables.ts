import { Command, Option } from 'commander'
import pLimit from 'p-limit'
import { type Table, toTextRows } from '../../core/tables/table.ts'
import { formatPageRanges } from '../../core/text/page-ranges.ts'
import { listFiles } from '../../local/list-files.ts'
import { type BackendOptions, passwordOption, serverOption, withBackend } from '../backend.ts'
import { print, printJson, reportError, showProgress, writeOutput } from '../output.ts'
import { runInterruptible } from '../signals.ts'

type TablesOptions = BackendOptions & { json?: boolean; csv?: boolean }

const MAX_PADDED_WIDTH = 40
// Parsing, OCR and layout run on different threads, which one short file can't keep busy.
const LOCAL_FILE_CONCURRENCY = 3

export const tablesCommand = new Command('tables')
  .description('Extract the tables of files, or of directories of them')
  .argument('<file...>')
  .option('--json', 'print a line of JSON for each table')
  .addOption(new Option('--csv', 'print CSV, with an empty line between tables').conflicts('json'))
  .addOption(passwordOption)
  .addOption(serverOption)
  .action(printTables)

async function printTables(paths: string[], options: TablesOptions): Promise<void> {
  const files = await listFiles(paths)
  await withTableReader(options, async (readTables, signal) => {
    const csvTables: Table[] = []
    const limit = pLimit(options.server ? 1 : LOCAL_FILE_CONCURRENCY)
    const pendingTables = files.map((file) => limit(readTables, file))
    // Each rejection is reported below, in the order of the files.
    void Promise.allSettled(pendingTables)
    for (const [index, file] of files.entries()) {
      try {
        for (const table of await pendingTables[index]!) {
          if (options.csv) csvTables.push(table)
          else if (options.json) printJson({ file, pages: table.pages, cells: table.cells })
          else print(`${file}, p. ${formatPageRanges(table.pages)}`, ...formatTextRows(table), '')
        }
      } catch (error) {
        signal.throwIfAborted()
        reportError(error)
      }
    }
    if (options.csv) writeOutput((await import('../../core/tables/format-csv.ts')).formatTablesCsv(csvTables))
  })
}

/** Locally, it doesn't index the files, or load the modules that answer a question. */
async function withTableReader(
  options: BackendOptions,
  callback: (readTables: (file: string) => Promise<Table[]>, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const { password } = options
  if (options.server)
    return withBackend(options, (backend, signal) =>
      callback(async (file) => (await backend.open(file, { password, signal })).getTables({ signal }), signal),
    )
  const [{ createLocalEngine }, { withInput }, { extractTables }] = await Promise.all([
    import('../../local/engine.ts'),
    import('../../local/read-input.ts'),
    import('../../core/tables/load-tables.ts'),
  ])
  const { engine, close } = await createLocalEngine({}, { onProgress: showProgress })
  await runInterruptible(
    (signal) =>
      callback((file) => withInput(file, (bytes) => extractTables(bytes, engine, { password, signal })), signal),
    close,
  )
}

function formatTextRows(table: Table): string[] {
  const rows = toTextRows(table)
  const widths = rows[0]!.map((_, column) => rows.reduce((width, row) => Math.max(width, row[column]!.length), 0))
  return rows.map((row) =>
    row
      .map((text, column) => text.padEnd(Math.min(widths[column]!, MAX_PADDED_WIDTH)))
      .join(' | ')
      .trimEnd(),
  )
}
