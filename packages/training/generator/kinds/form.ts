import { chunk } from 'es-toolkit'
import { writeHeading, writeLetterhead, writeTitle } from '../blocks/headings.ts'
import { writePairs } from '../blocks/pairs.ts'
import { parseFields } from '../catalogue/field.ts'
import { FORM, FORM_TITLES, PARTS } from '../catalogue/forms.ts'
import { addFact, addQuestions, chooseFacts, type Draft, drawUniqueValue, STATED_PROBABILITY } from '../draft.ts'
import { expandPattern } from '../values.ts'
import { fillTemplate } from '../wording.ts'

export function writeForm(draft: Draft): string {
  const { random } = draft
  const title = expandPattern(random.pick(FORM_TITLES), random)
  if (random.bernoulli(0.6)) writeLetterhead(draft, random.pick(['left', 'center']), false)
  writeTitle(draft, title)
  const facts = chooseFacts(draft, random.sample(FORM, random.integer(8, 22)), { blank: 0.55 })
  const parts = PARTS.flatMap(({ subjects, details }) =>
    random.sample(subjects, random.integer(0, 2)).map((subject) => () => writePart(draft, subject, details)),
  )
  const groups = chunk(facts, random.integer(5, 12)).map((group) => () => writePairs(draft, group))
  for (const writeSection of random.shuffle([...groups, ...parts])) writeSection()
  return title
}

/** The details of one person or event: under a heading with short labels such as "Name", or with full labels. */
function writePart(draft: Draft, subject: string, details: string): void {
  const { random } = draft
  const headed = random.bernoulli(0.55)
  const [first, ...rest] = parseFields(fillTemplate(details, subject.toLowerCase()))
  const facts = [first!, ...random.sample(rest, random.integer(2, 5))].flatMap((field) => {
    const value = random.bernoulli(STATED_PROBABILITY) ? drawUniqueValue(draft, field.value) : undefined
    const label = random.pick(headed ? field.looseLabels : field.labels).replace(/^./, (first) => first.toUpperCase())
    const fact = addQuestions(draft, addFact(draft, field, value, label), !headed)
    return value || random.bernoulli(0.5) ? [fact] : []
  })
  if (headed && facts.length) writeHeading(draft, subject + random.pick(['', ' details', ' information']))
  writePairs(draft, facts)
}
