import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { extname } from 'node:path'
import { Command, Option } from 'commander'
import type { Answer } from '../../core/answer.ts'
import { wordAnswer } from '../../core/answer-wording.ts'
import { PinpageError } from '../../core/errors.ts'
import { checkQuestion } from '../../core/text/question.ts'
import { listFiles } from '../../local/list-files.ts'
import { type BackendOptions, modeOption, passwordOption, serverOption, withBackend } from '../backend.ts'
import { EXIT_NO_ANSWER, print, printJson, reportError, reportSkippedFiles } from '../output.ts'
import { checkOutputPath } from '../output-path.ts'

type Options = BackendOptions & { json?: boolean; across?: boolean; join?: boolean; pages?: string; highlight?: string }

export const askCommand = new Command('ask')
  .description('Answer a question from each file')
  .argument('<question>', 'in quotes')
  .argument('<file...>', 'PDFs, images, Office files, emails or text, or directories of them')
  .option('--json', 'print each answer as a line of JSON')
  .addOption(modeOption)
  .addOption(new Option('--across', 'find the file that has the answer, and answer once').conflicts(['join', 'pages']))
  .option('--join', 'read the files as one document')
  .option('--pages <ranges>', 'look only at these pages, such as 1-3,7')
  .addOption(passwordOption)
  .option('--highlight <out.png>', 'save the cited page with the answer marked')
  .addOption(serverOption)
  .addHelpText('after', '\nExits with 0 if any file gave an answer, 1 if none did, and 2 on any error.')
  .action(askFiles)

async function askFiles(question: string, paths: string[], options: Options): Promise<void> {
  const { json, join, pages, mode, password, highlight } = options
  checkQuestion(question)
  if (extname(question) && existsSync(question) && !paths.every(existsSync)) {
    throw new PinpageError('invalid_request', `The question comes first: pinpage ask "QUESTION" ${question}`)
  }
  if (options.across) return askAcross(question, paths, options)
  const files = await listFiles(paths)
  // The one file in a directory is named too, since no argument names it.
  const showsFile = !join && (files.length > 1 || files[0] !== paths[0])
  const groups = join ? [files] : files.map((file) => [file])
  if (highlight && groups.length > 1) {
    throw new PinpageError(
      'invalid_request',
      '--highlight saves one image, so it takes one file, or several with --join.',
    )
  }
  if (highlight) await checkOutputPath('--highlight', highlight, '.png')
  let anyAnswered = false
  await withBackend(options, async (backend, signal) => {
    for (const group of groups) {
      try {
        const document = await backend.open(group, { password, signal })
        const answer = await document.ask(question, { mode, pages, signal })
        const file = showsFile ? group[0] : undefined
        if (json) printJson({ file, ...answer })
        else print(...formatAnswer(answer, file))
        anyAnswered ||= answer.answered
        if (highlight && answer.citations[0]) await writeFile(highlight, await document.highlight(answer.citations[0]))
      } catch (error) {
        signal.throwIfAborted()
        reportError(error)
      }
    }
  })
  if (!anyAnswered) process.exitCode ??= EXIT_NO_ANSWER
}

async function askAcross(question: string, paths: string[], options: Options): Promise<void> {
  const { json, mode, highlight } = options
  if (highlight) await checkOutputPath('--highlight', highlight, '.png')
  await withBackend(options, async (backend, signal) => {
    const collection = await backend.openCollection(paths, { signal })
    reportSkippedFiles(collection.skipped)
    const answer = await collection.ask(question, { mode, signal })
    if (json) printJson(answer)
    else print(...formatCollectionAnswer(answer))
    if (highlight && answer.citations[0]) await writeFile(highlight, await collection.highlight(answer.citations[0]))
    if (!answer.answered) process.exitCode = EXIT_NO_ANSWER
  })
}

function formatCollectionAnswer(answer: Answer): string[] {
  const { matches = [answer] } = answer
  const otherWarnings = answer.warnings.filter((warning) => !matches[0]!.warnings.includes(warning))
  return [...matches.flatMap((match) => formatAnswer(match, match.file)), ...otherWarnings]
}

function formatAnswer(answer: Answer, file?: string): string[] {
  const { headline, place, quote, notes } = wordAnswer(answer)
  const [citation] = answer.citations
  const location = citation?.file && !file ? `${place} (${citation.file}, page ${citation.filePage})` : place
  const details = [...(location ? [quote ? `${location}: ${quote}` : location] : []), ...notes]
  const { usage } = answer
  if (usage && !usage.cached)
    details.push(`Language model: ${usage.inputTokens} input and ${usage.outputTokens} output tokens.`)
  return [file ? `${file}: ${headline}` : headline, ...details.map((line) => `  ${line}`)]
}
