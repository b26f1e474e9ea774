// The kind head's training data, and its accuracy on the `heads` split.

import { writeFile } from 'node:fs/promises'
import { maxBy, meanBy, range } from 'es-toolkit'
import {
  getLikeliestKind,
  OPERATIONS,
  type Operation,
  predictKind,
  type QuestionClass,
} from '../../packages/core/ask/query/question-kind.ts'
import { createSeededRandom } from '../../packages/training/datasets/random.ts'
import { fitKind, type KindExample } from '../../packages/training/heads/fit-kind.ts'
import { openHeads } from '../../packages/training/heads/open-heads.ts'
import { loadTextSets } from '../t5/text-sets.ts'
import { type DataDirectories, sampleEvenly } from './corpus.ts'
import { type LabelRecord, readJsonLines } from './model-labels.ts'
import { type Step, WEIGHTS } from './shipped.ts'
import { loadSplit, type Split } from './splits.ts'

type Templates = { nouns: string[]; templates: Partial<Record<QuestionClass, string[]>> }

const DOCUMENT_SETS = 'labels/everyday labels/contracts labels/passages train/tables train/sums train/passages'.split(
  ' ',
)
const MAX_TEXT_SET_SIZE = 500
const TEMPLATE_FILL_COUNT = 4
/** On an expression with `n` for each number. */
const OPERATION_SHAPES: Record<Operation, RegExp> = {
  sum: /^\(?n(\+n)+\)?$/,
  difference: /^\(?n-n\)?$/,
  ratio: /^\(?n\/n\)?$/,
  percentage: /^\(*n\/n\)*\*n$/,
  percentageChange: /^\(?(\(n-n\)\/n|n\/n-n)\)?\*n$|^\(n-n\)\/n$/,
  average: /^-?\(n(\+n)+\)\/n$/,
  product: /^n\*n(\/n)?$/,
  count: /^count/,
  days: /^days/,
  other: /^/,
}

export const fitKindHead: Step = async (_, directories) => {
  const { written, ...textSets } = await loadTextSets(directories.corpus)
  const examples = [
    ...(await loadDocumentExamples('adapter', directories)),
    ...written!.flatMap(toExample),
    ...Object.values(textSets).flatMap((texts) =>
      // A follow-up's kind depends on the earlier questions.
      sampleEvenly(texts.filter(({ question }) => !question.includes('(after:')).flatMap(toExample), MAX_TEXT_SET_SIZE),
    ),
    ...(await fillTemplates()),
    ...(await readJsonLines<KindExample>(new URL('labels/questions.jsonl', import.meta.url))),
  ]
  const bytes = fitKind(examples)
  await writeFile(new URL('kind.onnx', WEIGHTS), bytes)
  console.log(`kind.onnx: ${examples.length} examples`)
  await printAccuracy(bytes, await loadDocumentExamples('heads', directories))
}

async function loadDocumentExamples(split: Split, directories: DataDirectories): Promise<KindExample[]> {
  const sets = await Promise.all(DOCUMENT_SETS.map((name) => loadSplit(name, split, directories)))
  return sets.flat().flatMap(toExample)
}

/** An unanswerable question has no labelled kind. */
function toExample({ question, answerable, kind, items, expression }: LabelRecord): KindExample[] {
  if (answerable === false) return []
  if (kind === 'computed') return [{ question, label: getOperation(expression) }]
  return [{ question, label: kind && kind !== 'phrase' ? kind : items ? 'list' : 'span' }]
}

export function getOperation(expression = ''): Operation {
  const shape = expression
    .replaceAll(' ', '')
    .replace(/(?<![\d)])-?[\d.]+/g, 'n')
    .replaceAll('(n)', 'n')
  return OPERATIONS.find((operation) => OPERATION_SHAPES[operation].test(shape))!
}

/** In a model-written template, `{a}` and `{b}` are nouns, and `{y}` and `{z}` are years. */
async function fillTemplates(): Promise<KindExample[]> {
  const random = createSeededRandom(0)
  const languages = await readJsonLines<Templates>(new URL('labels/question-kinds.jsonl', import.meta.url))
  const fill = (template: string, nouns: string[]): string =>
    template.replace(/\{[ab]\}/g, () => random.pick(nouns)).replace(/\{[yz]\}/g, '2024')
  return languages.flatMap(({ nouns, templates }) =>
    Object.entries(templates).flatMap(([label, texts]) =>
      range(TEMPLATE_FILL_COUNT).flatMap(() =>
        texts.map((template) => ({ question: fill(template, nouns), label: label as QuestionClass })),
      ),
    ),
  )
}

async function printAccuracy(bytes: Uint8Array, examples: readonly KindExample[]): Promise<void> {
  const heads = openHeads(bytes)
  const outcomes = await Array.fromAsync(examples, async ({ question, label }) => {
    const prediction = await predictKind(question, heads)
    const operation = maxBy(OPERATIONS, (name) => prediction.operationProbabilities[name])
    const expected = Object.hasOwn(OPERATION_SHAPES, label) ? 'computed' : label
    return { expected, predicted: getLikeliestKind(prediction), isOperationCorrect: operation === label }
  })
  const getAccuracy = (subset: typeof outcomes): string =>
    meanBy(subset, ({ expected, predicted }) => Number(expected === predicted)).toFixed(3)
  const byKind = Map.groupBy(outcomes, ({ expected }) => expected)
  console.table(
    Array.from(byKind, ([kind, subset]) => ({
      kind,
      questions: subset.length,
      recall: getAccuracy(subset),
      precision: getAccuracy(outcomes.filter(({ predicted }) => predicted === kind)),
    })),
  )
  const operationAccuracy = meanBy(byKind.get('computed')!, ({ isOperationCorrect }) => Number(isOperationCorrect))
  console.log(`accuracy of the kind: ${getAccuracy(outcomes)}; of the operation: ${operationAccuracy.toFixed(3)}`)
}
