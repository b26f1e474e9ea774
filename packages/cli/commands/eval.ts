import { writeFile } from 'node:fs/promises'
import { parse } from 'node:path'
import { Command } from 'commander'
import { type AnswerLine, answerLines } from '../answer-lines.ts'
import { type BackendOptions, modeOption, serverOption, withBackend } from '../backend.ts'
import { printJson, reportError, showProgress } from '../output.ts'
import { checkOutputPath } from '../output-path.ts'

type Options = BackendOptions & { predictions?: string; calibration?: boolean; plot?: string }

export const evalCommand = new Command('eval')
  .description('Answer labelled questions and print the metrics, a line for each file')
  .argument('<questions...>', "JSONL files, or MP-DocVQA's JSON")
  .addOption(modeOption)
  .option('--predictions <out.jsonl>', 'also save the answers, as batch prints them')
  .option('--calibration', 'also print the calibration of the confidences, over all the files')
  .option('--plot <out.svg>', 'also save that as a plot')
  .addOption(serverOption)
  .action(evaluate)

async function evaluate(paths: string[], options: Options): Promise<void> {
  if (options.predictions) await checkOutputPath('--predictions', options.predictions)
  if (options.plot) await checkOutputPath('--plot', options.plot, '.svg')
  const { readLabelledQuestions } = await import('../../training/datasets/read-questions.ts')
  const { computeScores } = await import('../../training/metrics/score.ts')
  const { computeCalibration } = await import('../../training/metrics/calibration.ts')
  const { renderCalibrationPlot } = await import('../../training/metrics/calibration-plot.ts')
  const sets = await Promise.all(
    paths.map(async (path) => ({
      name: parse(path).name,
      questions: await readLabelledQuestions(path),
      lines: [] as AnswerLine[],
    })),
  )
  await withBackend(options, async (backend, signal) => {
    for (const { name, questions, lines } of sets) {
      for await (const line of answerLines(questions, backend, { ...options, signal })) {
        if ('error' in line) reportError(`${line.id}: ${line.error.message}`)
        showProgress({ task: name, done: lines.push(line), total: questions.length, unit: 'steps' })
      }
      printJson({ set: name, ...computeScores(questions, lines) })
    }
  })
  // Two files may use the same ids.
  const mergeWithUniqueIds = <Line extends { id: unknown }>(lists: Line[][]): Line[] =>
    lists.flatMap((list, index) => list.map((line) => ({ ...line, id: `${index} ${line.id}` })))
  const calibrationReport = computeCalibration(
    mergeWithUniqueIds(sets.map(({ questions }) => questions)),
    mergeWithUniqueIds(sets.map(({ lines }) => lines)),
  )
  if (options.calibration) printJson(calibrationReport)
  if (options.plot) await writeFile(options.plot, renderCalibrationPlot(calibrationReport))
  if (options.predictions) {
    await writeFile(
      options.predictions,
      sets.flatMap(({ lines }) => lines.map((line) => `${JSON.stringify(line)}\n`)),
    )
  }
}
