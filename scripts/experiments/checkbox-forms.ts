// PDF forms with check boxes, of which the corpus has none.

import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { range } from 'es-toolkit'
import { PDFDocument } from 'pdf-lib'
import type { LabelledQuestion } from '../../packages/training/datasets/question.ts'
import { createSeededRandom } from '../../packages/training/datasets/random.ts'

const FORM_COUNT = 60
const BOXES_PER_FORM = 4
const OPTIONS =
  `Paperless billing; Contact me by phone; Vegetarian meal; Needs wheelchair access; Gift wrap; First-time applicant;
  Renew automatically; Express delivery; Parking required; Agree to the terms; Student discount; Smoker; Change of address;
  Direct deposit; Interpreter needed; Return the originals; Joint account; Tax exempt; Email me a receipt; Opt out of marketing;
  Photo consent; Urgent; Amended return; Veteran; Add travel insurance; Leave at the door; Allergies; Own transport`.split(
    /;\s+/,
  )
const TEMPLATES = [
  'Is "#" ticked?',
  'Is the # box checked?',
  'is # selected',
  '#',
  'Was "#" checked?',
  'What is the state of the # box?',
  'Is # ticked on the form?',
]

/** Writes the forms to `directory`, and returns a question for each box and one for a box that the form lacks. */
export async function createCheckboxQuestions(directory: string): Promise<LabelledQuestion[]> {
  await mkdir(directory, { recursive: true })
  const questions: LabelledQuestion[] = []
  for (const formIndex of range(FORM_COUNT)) {
    const random = createSeededRandom(0, 'checkboxes', formIndex)
    const files = [join(directory, `checkboxes-${formIndex + 1}.pdf`)]
    const pdf = await PDFDocument.create({ updateMetadata: false })
    const page = pdf.addPage()
    page.drawText(random.pick(['Registration form', 'Order form', 'Preferences', 'Application']), {
      x: 72,
      y: 760,
      size: 16,
    })
    page.drawText(`Reference: ${random.integer(1000, 99_999)}`, { x: 72, y: 725, size: 12 })
    for (const [index, option] of random.sample(OPTIONS, BOXES_PER_FORM + 1).entries()) {
      const [answerable, isChecked, y] = [index < BOXES_PER_FORM, random.bernoulli(0.5), 690 - 28 * index]
      const question = random.pick(TEMPLATES).replace('#', random.bernoulli(0.7) ? option.toLowerCase() : option)
      const labels = answerable
        ? { answers: [isChecked ? '[checked]' : '[unchecked]'], pages: [1], evidence: option }
        : { answers: [], pages: [] }
      questions.push({ id: `checkboxes-${formIndex + 1}-${index + 1}`, files, question, answerable, ...labels })
      if (!answerable) continue
      page.drawText(option, { x: 90, y, size: 12 })
      const box = pdf.getForm().createCheckBox(`box${index}`)
      box.addToPage(page, { x: 72, y: y - 3, width: 14, height: 14 })
      if (isChecked) box.check()
    }
    await writeFile(files[0]!, await pdf.save())
  }
  return questions
}
