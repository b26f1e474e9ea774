import { join } from 'node:path'
import { evaluateExpression } from '../../packages/core/values/evaluate-expression.ts'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { type EvidenceLabels, readJsonLines } from './model-labels.ts'

const TOLERANCE = 0.011

/** The corpus's `sums`, each with its `working` in the generative reader's notation if that gives the answer. */
export async function loadSums(corpus: string): Promise<(LabelledQuestion & EvidenceLabels)[]> {
  const records = await readJsonLines<LabelledQuestion & { working?: string }>(join(corpus, 'train/sums.jsonl'))
  return records.map(({ working = '', ...record }) => {
    const arithmetic = working
      .replace(/[$,%\s]|million|thousand|billion/g, '')
      .replaceAll('[', '(')
      .replaceAll(']', ')')
      .replace(/(?<=[\d)])[-+*/]/g, ' $& ')
    const forms = [
      arithmetic,
      /^\(.*\) \/ [\d.]+$|^[\d.]+ \/ [\d.]+$/.test(arithmetic) ? `${arithmetic} * 100` : `(${arithmetic}) * 100`,
    ]
    const isCorrect = (form: string): boolean =>
      evaluateExpression(form)?.result.minus(record.answers[0]!).abs().lt(TOLERANCE) ?? false
    const expression = /\p{L}|##/u.test(arithmetic)
      ? `count(${working
          .split('##')
          .map((item) => item.trim())
          .join(' | ')})`
      : forms.find(isCorrect)
    return { ...record, files: record.files.map((file) => join(corpus, 'train', file)), kind: 'computed', expression }
  })
}
