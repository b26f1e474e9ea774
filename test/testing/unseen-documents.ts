// Model-written documents and model-labelled questions that no fit has seen.

import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createTemporaryDirectory } from '../../packages/core/testing/temporary-directory.ts'
import { createTestPdf } from '../../packages/documents/testing/create-pdf.ts'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'

/** Writes each document as a PDF, with a column for each cell, and returns the questions. */
export async function createUnseenQuestions(): Promise<LabelledQuestion[]> {
  const directory = await createTemporaryDirectory()
  const fixture = await readFile(new URL('../fixtures/unseen-documents.txt', import.meta.url), 'utf8')
  const questions: LabelledQuestion[] = []
  for (const [index, record] of fixture.trim().split('\n===\n').entries()) {
    const [lines, labels] = record.split('\n---\n').map((part) => part.split('\n')) as [string[], string[]]
    const texts = lines.flatMap((line, row) =>
      line.split(' | ').map((text, column) => ({ text, x: 60 + 125 * column, y: 90 + 24 * row, size: row ? 11 : 16 })),
    )
    const files = [join(directory, `${index + 1}.pdf`)]
    await writeFile(files[0]!, await createTestPdf([texts]))
    for (const [question, ...answers] of labels.map((label) => label.split(' => ') as [string, ...string[]])) {
      const answerable = answers.length > 0
      questions.push({ id: questions.length + 1, files, question, answerable, answers, pages: answerable ? [1] : [] })
    }
  }
  return questions
}
