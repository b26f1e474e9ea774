import { existsSync } from 'node:fs'
import { Command } from 'commander'
import { toErrorBody } from '../../core/errors.ts'
import type { SchemaInput } from '../../core/extract/extraction.ts'
import { listFiles } from '../../local/list-files.ts'
import { type BackendOptions, modeOption, passwordOption, serverOption, withBackend } from '../backend.ts'
import { printJson, reportError, reportWarning, writeOutput } from '../output.ts'

type Options = BackendOptions & { schema: string; csv?: boolean; pages?: string }

export const extractCommand = new Command('extract')
  .description('Extract a record from each file, as a JSON Schema describes it')
  .argument('<file...>', 'files, or directories of them')
  .requiredOption('--schema <schema>', 'a JSON Schema file, or invoice, receipt, bank-statement or contract')
  .option('--csv', 'print CSV: a row for each file, or for each item of an array')
  .addOption(modeOption)
  .option('--pages <ranges>', 'read only these pages, such as 1-3,7')
  .addOption(passwordOption)
  .addOption(serverOption)
  .addHelpText('after', '\nPrints a line of JSON for each file. Exits with 2 if any file fails.')
  .action(extractFiles)

async function extractFiles(paths: string[], options: Options): Promise<void> {
  const { mode, pages, password } = options
  const { resolveSchema } = await import('../../core/extract/ready-schemas.ts')
  const schema = await loadSchema(options.schema)
  const root = resolveSchema(schema)
  const files = await listFiles(paths)
  const csv = options.csv && (await import('../../core/extract/format-csv.ts'))
  await withBackend(options, async (backend, signal) => {
    if (csv) writeOutput(`${csv.formatCsvHeader(root)}\n`)
    for (const file of files) {
      const outcome = await backend
        .open(file, { password, signal })
        .then((document) => document.extract(schema, { mode, pages, signal }))
        .catch((error) => {
          signal.throwIfAborted()
          reportError(error)
          return { error: toErrorBody(error) }
        })
      if (csv) writeOutput(`${csv.formatCsvRows(root, file, outcome).join('\n')}\n`)
      else printJson({ file, ...outcome })
      if (csv && 'warnings' in outcome) for (const warning of outcome.warnings) reportWarning(`${file}: ${warning}`)
    }
  })
}

async function loadSchema(nameOrPath: string): Promise<SchemaInput> {
  const { decodeSchemaFile, READY_SCHEMAS } = await import('../../core/extract/ready-schemas.ts')
  // A bare word that is no file is a misspelt name, for which `resolveSchema` lists the names.
  if (READY_SCHEMAS.has(nameOrPath) || (/^[\w-]+$/.test(nameOrPath) && !existsSync(nameOrPath))) return nameOrPath
  const { withInput } = await import('../../local/read-input.ts')
  return withInput(nameOrPath, async (bytes) => decodeSchemaFile(bytes, 'The schema'))
}
