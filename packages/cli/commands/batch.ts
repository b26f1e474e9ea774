import { Command } from 'commander'
import { PinpageError } from '../../core/errors.ts'
import { checkQuestion, parseQuestionLines } from '../../core/text/question.ts'
import { listFiles } from '../../local/list-files.ts'
import { type AnswerLine, answerLines } from '../answer-lines.ts'
import { type BackendOptions, modeOption, passwordOption, serverOption, withBackend } from '../backend.ts'
import { EXIT_ERROR, print, printJson, showProgress } from '../output.ts'

type Options = BackendOptions & { questions?: string; csv?: boolean }

export const batchCommand = new Command('batch')
  .description('Answer many questions: lines of {id, files, question}, or the same questions for each file')
  .usage('QUESTIONS.jsonl [options]\n       pinpage batch --questions questions.txt FILE... [--csv] [options]')
  .argument('<file...>')
  .option('--questions <questions.txt>', 'questions, one a line, to put to each file or each file in a directory')
  .option('--csv', 'with --questions: print a row for each file')
  .addOption(modeOption)
  .addOption(passwordOption)
  .addOption(serverOption)
  .action((paths: string[], options: Options) =>
    options.questions ? askEachFile(options.questions, paths, options) : askEachLine(paths, options),
  )

async function askEachLine(paths: string[], options: Options): Promise<void> {
  if (paths.length > 1 || options.csv) {
    throw new PinpageError('invalid_request', 'Give one JSONL file, or --questions and any number of documents.')
  }
  const { readQuestions } = await import('../../training/datasets/read-questions.ts')
  const questions = await readQuestions(paths[0]!)
  await withBackend(options, async (backend, signal) => {
    let done = 0
    for await (const line of answerLines(questions, backend, { ...options, signal })) {
      printJson(line)
      recordFailure(line)
      showProgress({ task: 'Answering', done: ++done, total: questions.length, unit: 'steps' })
    }
  })
}

async function askEachFile(questionsFile: string, paths: string[], options: Options): Promise<void> {
  const { withInput } = await import('../../local/read-input.ts')
  const { formatFileRow, formatHeaderRow } = await import('../spreadsheet.ts')
  const questions = await withInput(questionsFile, async (bytes) => {
    const lines = parseQuestionLines(bytes).map(checkQuestion)
    if (lines.length === 0) throw new PinpageError('invalid_request', 'The file holds no question.')
    return lines
  })
  const files = await listFiles(paths)
  await withBackend(options, async (backend, signal) => {
    if (options.csv) print(formatHeaderRow(questions))
    for (const [done, file] of files.entries()) {
      showProgress({ task: 'Answering', done, total: files.length, unit: 'steps' })
      const fileQuestions = questions.map((question, index) => ({ id: index + 1, files: [file], question }))
      const lines: AnswerLine[] = []
      for await (const line of answerLines(fileQuestions, backend, { ...options, signal })) {
        if (!options.csv) printJson({ file, question: questions[lines.length], ...line })
        lines.push(line)
        recordFailure(line)
      }
      if (options.csv) print(formatFileRow(file, questions, lines))
    }
  })
}

function recordFailure(line: AnswerLine): void {
  if ('error' in line) process.exitCode = EXIT_ERROR
}
