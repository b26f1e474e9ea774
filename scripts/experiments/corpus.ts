import { join } from 'node:path'
import { groupBy } from 'es-toolkit'
import type { LabelledQuestion, Question } from '../../packages/training/datasets/question.ts'
import { readLabelledQuestions } from '../../packages/training/datasets/read-questions.ts'
import { createBlankFieldQuestions } from './blank-fields.ts'
import { createCheckboxQuestions } from './checkbox-forms.ts'
import { createConfusableQuestions } from './confusable-documents.ts'
import { loadModelLabels } from './model-labels.ts'
import { loadSums } from './sums.ts'
import { createWrittenQuestions } from './written-documents.ts'

/** The corpus directory, which contains train/ and dev/, and the output directory of scripts/generate-documents.ts. */
export type DataDirectories = { corpus: string; generated: string }

/** `name` is such as `train/tables`, `labels/everyday` or `checkboxes`, or `generated` for the generated PDFs. */
export async function loadQuestions(name: string, { corpus, generated }: DataDirectories): Promise<LabelledQuestion[]> {
  if (name.startsWith('labels/')) return loadModelLabels(name.slice('labels/'.length), corpus)
  if (name === 'blank-fields') return createBlankFieldQuestions(join(generated, name))
  if (name === 'checkboxes') return createCheckboxQuestions(join(generated, name))
  if (name === 'confusable') return createConfusableQuestions(join(generated, name))
  if (name === 'written') return createWrittenQuestions(join(generated, name))
  if (name === 'train/sums') return loadSums(corpus)
  if (name !== 'generated') return readLabelledQuestions(join(corpus, `${name}.jsonl`))
  const items = await readLabelledQuestions(join(generated, 'generated.jsonl'))
  return items.filter(({ files }) => files[0]!.endsWith('.pdf'))
}

/** For each set in `counts`, all the questions on that number of its first documents. */
export async function loadFromFirstDocuments(
  counts: Record<string, number>,
  directories: DataDirectories,
): Promise<LabelledQuestion[]> {
  const sets = Object.entries(counts).map(async ([name, count]) =>
    takeFirstDocuments(await loadQuestions(name, directories), count),
  )
  return (await Promise.all(sets)).flat()
}

export function takeFirstDocuments<Item extends Question>(questions: readonly Item[], count: number): Item[] {
  return groupByDocument(questions).slice(0, count).flat()
}

export function groupByDocument<Item extends Question>(questions: readonly Item[]): Item[][] {
  return Object.values(groupBy(questions, ({ files }) => files.join()))
}

/** For each set in `counts`, that number of evenly spaced questions that satisfy `predicate`. */
export async function loadEvenSample(
  counts: Record<string, number>,
  directories: DataDirectories,
  predicate: (question: LabelledQuestion) => boolean = () => true,
): Promise<LabelledQuestion[]> {
  const sets = Object.entries(counts).map(async ([name, count]) => {
    return sampleEvenly((await loadQuestions(name, directories)).filter(predicate), count)
  })
  return (await Promise.all(sets)).flat()
}

export function sampleEvenly<Item>(items: readonly Item[], count: number): Item[] {
  const fraction = Math.min(1, count / items.length)
  return items.filter((_, index) => Math.floor((index + 1) * fraction) > Math.floor(index * fraction))
}
