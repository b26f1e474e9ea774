// Forms on which some fields are left blank. The labelled documents have few, as they are mostly filled in.

import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { range } from 'es-toolkit'
import { createTestPdf, layOutLines } from '../../packages/documents/testing/create-pdf.ts'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { createSeededRandom, type Random } from '../../packages/training/datasets/random.ts'

const FORM_COUNT = 24
const FIELD_COUNT = 4
const TITLES = ['Enrolment form', 'Service request', 'Claim summary', 'Remittance advice', 'Booking record']
const FOOTERS = [
  ['Return to the regional office', '71 Marsh Road, Unit 12', 'Dayton, OH 45402-1187'],
  ['Questions? Call 555-0142', 'Form R-208, revised 06/2021'],
  ['Keep this copy for 7 years', 'A fee of $15.00 applies to each reprint'],
]
const LABELLED_VALUES: [labels: string[], createValue: (random: Random) => string][] = [
  [['Deposit paid', 'Credit limit', 'Amount claimed', 'Opening balance'], (random) => `$${random.integer(20, 990)}.00`],
  [['Member number', 'Case reference', 'Permit code', 'Batch number'], (random) => `K${random.integer(1000, 99_999)}`],
  [['Start date', 'Review date', 'Date received'], (random) => `${random.integer(1, 28)} May 2024`],
]

/** Writes the forms to `directory`. Each has a question on a filled field, and one on a blank field. */
export async function createBlankFieldQuestions(directory: string): Promise<LabelledQuestion[]> {
  await mkdir(directory, { recursive: true })
  const questions: LabelledQuestion[] = []
  for (const index of range(FORM_COUNT)) {
    const random = createSeededRandom(0, 'blank fields', index)
    const allFields = LABELLED_VALUES.flatMap(([labels, createValue]) =>
      labels.map((label) => ({ label, value: createValue(random) })),
    )
    const [blank, ...filled] = random.sample(allFields, random.integer(2, FIELD_COUNT))
    const lines = filled.map(({ label, value }) => `${label}: ${value}`)
    lines.splice(random.integer(0, lines.length), 0, `${blank!.label}:`, '')
    const files = [join(directory, `blank-${index + 1}.pdf`)]
    await writeFile(
      files[0]!,
      await createTestPdf([layOutLines([random.pick(TITLES), ...lines, '', ...random.pick(FOOTERS)])]),
    )
    for (const field of [blank!, filled[0]!]) {
      const answerable = field !== blank
      questions.push({
        id: `blank-${index + 1} (${field.label})`,
        files,
        question: `What is the ${field.label.toLowerCase()}?`,
        answerable,
        answers: answerable ? [field.value] : [],
        pages: answerable ? [1] : [],
      })
    }
  }
  return questions
}
