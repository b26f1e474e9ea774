import { writeHeading } from '../blocks/headings.ts'
import { writeParagraph } from '../blocks/prose.ts'
import { splitList } from '../catalogue/words.ts'
import { type Draft, drawUniqueValue, styleLabel } from '../draft.ts'
import type { GeneratedQuestion } from '../questions.ts'
import { addPage, skipLines, writeRow } from '../sheet.ts'
import type { Value } from '../values.ts'
import { fillTemplate } from '../wording.ts'

/** A kind of value, and labels that share a word but name different fields. */
const SIBLING_FIELDS = `
  later: Delivery date; Due date; Order date; Expiry date; Inspection date
  earlier: Hearing date; Filing date; Service date; Decision date
  later: Arrival date; Departure date; Booking date; Cancellation date
  id: Order number; Tracking number; Account number; Serial number; Policy number
  id: Claim reference; Payment reference; Customer reference; Supplier reference
  fee: Shipping fee; Late fee; Setup fee; Cancellation fee; Renewal fee
  amount: Credit limit; Withdrawal limit; Transfer limit; Overdraft limit
  phone: Home phone; Work phone; Emergency phone; Mobile phone
  person: Project manager; Site manager; Account manager; Safety manager
  percent: Tax rate; Discount rate; Commission rate; Penalty rate
  days: Warranty period; Trial period; Grace period; Retention period
  weight: Gross weight; Net weight; Tare weight`
  .trim()
  .split('\n')
  .map((line) => ({ kind: line.split(':')[0]!.trim(), labels: splitList(line.split(':')[1]!) }))

const TITLES = splitList('Confirmation; Summary of terms; Case record; Advice note; Schedule of particulars')
// In each template, "$" is the label and "@" the value.
const QUESTIONS = splitList("What is the $?; What is the $?; What's the $?; $; Tell me the $; Which $ is stated?")
const SENTENCES = splitList('The $ is @.; The $ shall be @.; We have recorded the $ as @.; Your $ is @.')
const AMENDMENTS = splitList(`The $ is changed to @.; With immediate effect, the $ is amended to @.;
  The parties agree that the $ is now @.; The $ stated above is replaced by @.; The revised $ is @.`)
const AMENDMENT_TITLES = splitList('Amendment No. 1; Addendum; First amendment; Variation of terms; Correction')
const CURRENT_QUESTIONS = splitList('What is the $?; What is the current $?; What is the $ now?; What is the new $?')
const ORIGINAL_QUESTIONS = splitList('What was the original $?; What was the $ before the change?; Initial $')
const AMENDABLE_KINDS = ['later', 'fee', 'amount', 'percent', 'days', 'person']

type StatedField = { label: string; kind: string; value: Value }

/** States some fields of each family, and also asks for siblings that it omits. */
export function writeNearMisses(draft: Draft): GeneratedQuestion[] {
  const { random } = draft
  const families = random.sample(SIBLING_FIELDS, 4).map(({ kind, labels }) => {
    const [absent, ...others] = random.shuffle(labels)
    return {
      absent: absent!,
      fields: others.slice(0, random.integer(1, 2)).map((label) => drawField(draft, label, kind)),
    }
  })
  const fields = families.flatMap((family) => family.fields)
  writeFields(draft, fields)
  return [
    ...random.sample(fields, 3).map(({ label, value }) => createQuestion(draft, QUESTIONS, label, value)),
    ...families.slice(0, 3).map(({ absent }) => createQuestion(draft, QUESTIONS, absent)),
  ]
}

/** States fields, and then an amendment that replaces two of their values. */
export function writeAmendment(draft: Draft): GeneratedQuestion[] {
  const { random, sheet } = draft
  const amendable = SIBLING_FIELDS.filter(({ kind }) => AMENDABLE_KINDS.includes(kind))
  const originals = random.sample(amendable, 5).map(({ kind, labels }) => drawField(draft, random.pick(labels), kind))
  const [first, second, unchanged] = originals
  writeFields(draft, originals)
  if (random.bernoulli(0.5)) addPage(sheet)
  writeHeading(draft, random.pick(AMENDMENT_TITLES))
  const amended = [first!, second!].map(({ label, kind }) => drawField(draft, label, kind))
  writeParagraph(draft, [
    ...amended.map((field) => createSentence(draft, AMENDMENTS, field)),
    'All other terms still apply.',
  ])
  return [
    ...amended.map(({ label, value }) => createQuestion(draft, CURRENT_QUESTIONS, label, value, sheet.pages.length)),
    createQuestion(draft, ORIGINAL_QUESTIONS, first!.label, first!.value),
    createQuestion(draft, QUESTIONS, unchanged!.label, unchanged!.value),
  ]
}

function drawField(draft: Draft, label: string, kind: string): StatedField {
  return { label, kind, value: drawUniqueValue(draft, kind) }
}

/** As sentences, or as a label and a value on each line. */
function writeFields(draft: Draft, fields: StatedField[]): void {
  const { random, sheet, labelStyle } = draft
  writeHeading(draft, random.pick(TITLES))
  const isProse = random.bernoulli(0.4)
  for (const field of random.shuffle(fields)) {
    const label = styleLabel(draft, field.label) + (labelStyle.colon ? ':' : '')
    if (isProse) writeParagraph(draft, [createSentence(draft, SENTENCES, field)])
    else
      writeRow(sheet, [
        { x: sheet.left, width: 150, runs: [{ text: label, bold: labelStyle.bold }] },
        { x: sheet.left + 160, width: 250, runs: [{ text: field.value.text }] },
      ])
  }
  skipLines(sheet, 1)
}

function createSentence({ random }: Draft, templates: string[], { label, value }: StatedField): string {
  return fillTemplate(random.pick(templates), label.toLowerCase()).replace('@', () => value.text)
}

/** Without `value`, the question is unanswerable. */
function createQuestion(
  { random }: Draft,
  templates: string[],
  label: string,
  value?: Value,
  page = 1,
): GeneratedQuestion {
  const question = fillTemplate(random.pick(templates), label.toLowerCase())
  return { question, answerable: value !== undefined, answers: value?.answers ?? [], pages: value ? [page] : [] }
}
