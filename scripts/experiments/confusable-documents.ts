// Generated PDFs whose answers are easily confused with a neighbouring value: a table's cells, and near misses.

import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { range } from 'es-toolkit'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { composeConfusableDocument } from '../../packages/training/generator/confusable/compose.ts'
import { toPdf } from '../../packages/training/generator/pdf.ts'

const DOCUMENT_COUNT = 60

/** Writes the documents to `directory`, and returns their questions. */
export async function createConfusableQuestions(directory: string): Promise<LabelledQuestion[]> {
  await mkdir(directory, { recursive: true })
  const questions: LabelledQuestion[] = []
  for (const documentIndex of range(DOCUMENT_COUNT)) {
    const name = `confusable-${documentIndex + 1}`
    const files = [join(directory, `${name}.pdf`)]
    const composition = composeConfusableDocument(0, documentIndex)
    await writeFile(files[0]!, await toPdf(composition.sheet))
    questions.push(...composition.questions.map((item, index) => ({ id: `${name}-${index + 1}`, files, ...item })))
  }
  return questions
}
