import { Command } from 'commander'
import { formatCitationLabel } from '../../core/answer-wording.ts'
import { DEFAULT_RESULT_LIMIT, MAX_RESULT_LIMIT } from '../../core/collections/result-limits.ts'
import { checkQuestion } from '../../core/text/question.ts'
import { type BackendOptions, serverOption, withBackend } from '../backend.ts'
import { createNumberParser } from '../number-options.ts'
import { EXIT_NO_ANSWER, print, printJson, reportSkippedFiles } from '../output.ts'

type Options = BackendOptions & { json?: boolean; limit: number }

export const searchCommand = new Command('search')
  .description('Print the passages of files and directories that best match a query')
  .argument('<query>', 'in quotes')
  .argument('<path...>')
  .option('--json', 'print a line of JSON for each passage')
  .option(
    '--limit <number>',
    'the maximum number of passages',
    createNumberParser(1, MAX_RESULT_LIMIT),
    DEFAULT_RESULT_LIMIT,
  )
  .addOption(serverOption)
  .addHelpText('after', '\nExits with 0 if any passage matches, 1 if none does, and 2 on an error.')
  .action(printPassages)

async function printPassages(query: string, paths: string[], options: Options): Promise<void> {
  checkQuestion(query)
  await withBackend(options, async (backend, signal) => {
    const collection = await backend.openCollection(paths, { signal })
    reportSkippedFiles(collection.skipped)
    const results = await collection.search(query, { limit: options.limit, signal })
    for (const result of results) {
      if (options.json) printJson(result)
      else print(`${result.file}: ${formatCitationLabel(result)}`, `  ${result.text}`)
    }
    if (results.length === 0) process.exitCode = EXIT_NO_ANSWER
  })
}
