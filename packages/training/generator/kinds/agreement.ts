import { writeHeading, writeSignature, writeTitle } from '../blocks/headings.ts'
import { createSentence, writeParagraph } from '../blocks/prose.ts'
import { parseField } from '../catalogue/field.ts'
import { CLAUSES } from '../catalogue/office.ts'
import { LEGAL_FILLER, splitList } from '../catalogue/words.ts'
import {
  addFact,
  addQuestions,
  addUnlabelledFact,
  assignPage,
  type Draft,
  drawUniqueValue,
  type Fact,
} from '../draft.ts'
import { addPage, drawSideBySide, reserveHeight } from '../sheet.ts'
import { expandPattern, type Value } from '../values.ts'
import { fillTemplate, uncapitalise } from '../wording.ts'

const TITLES =
  splitList(`Services Agreement; Master Supply Agreement; <matter> Consulting Agreement; Distribution Agreement;
  License and Support Agreement; <matter> Services Contract`)
const CLAUSE_REQUESTS = splitList('Quote the clause on $; Show me the $ clause; Which provision deals with $?')
const SIGNED = parseField('date (term) = Agreement date; Date of the contract; When was the agreement made?')
const PARTIES = parseField('company = Names of the parties; Who are the parties?; Between whom is the agreement made?')
const AMENDED = parseField('later = Amendment date; When was the agreement amended?; When was the change agreed?')

export function writeAgreement(draft: Draft): string {
  const { random, sheet } = draft
  const title = expandPattern(random.pick(TITLES), random)
  writeTitle(draft, title, 'center')
  const parties = writePreamble(draft)
  const clauses = random.sample(CLAUSES, random.integer(9, 18)).map((clause) => {
    const value = random.bernoulli(0.65) ? drawUniqueValue(draft, clause.value) : undefined
    return addQuestions(draft, addFact(draft, clause, value))
  })
  const present = clauses.filter(({ value }) => value)
  const amended = random.bernoulli(0.45) ? random.sample(present, random.integer(1, 3)) : []
  const headings = random.pick(['above', 'inline', 'none'])
  const wordings = new Map<Fact, string[]>()
  for (const [index, clause] of present.entries()) {
    const sentences = [createSentence(draft, clause), ...random.sample(LEGAL_FILLER, random.integer(0, 3))]
    const lead = { above: [], inline: [`${index + 1}. ${clause.label}.`], none: [`${index + 1}.`] }[headings]!
    if (headings === 'above') writeHeading(draft, `${index + 1}. ${clause.label}`)
    writeParagraph(draft, [...lead, ...sentences], [clause])
    wordings.set(clause, [sentences[0]!, sentences.join(' ')])
  }
  for (const fact of random.sample(clauses, 2).filter((clause) => !amended.includes(clause))) {
    const question = fillTemplate(random.pick(CLAUSE_REQUESTS), uncapitalise(fact.field.labels[0]!))
    draft.topics.push({ fact, question, answers: wordings.get(fact) })
  }
  reserveHeight(sheet, 150)
  const [first, second] = parties.map(({ text }) => () => {
    const signer = parseField(
      fillTemplate('person = Signatory for $; Who signed for $?; Who signed on behalf of $?', text),
    )
    writeSignature(draft, signer, `For ${text}`)
  })
  drawSideBySide(sheet, first!, second!)
  writeAmendment(draft, amended, present)
  return title
}

function writePreamble(draft: Draft): Value[] {
  const date = drawUniqueValue(draft, 'date')
  const parties = [drawUniqueValue(draft, 'company'), drawUniqueValue(draft, 'company')]
  const items = parties.map(({ text }) => text)
  const named = `${items[0]} (the "Provider") and ${items[1]} (the "Customer")`
  const opening = draft.random.pick(['This Agreement is made on', 'This Agreement is entered into as of'])
  writeParagraph(draft, [`${opening} ${date.text} between ${named}.`, 'The parties agree as follows.'])
  addUnlabelledFact(draft, SIGNED, date)
  for (const [index, role] of ['Provider', 'Customer'].entries()) {
    addUnlabelledFact(
      draft,
      parseField(`company = ${role}; Which party is the ${role.toLowerCase()}?`),
      parties[index]!,
    )
  }
  addUnlabelledFact(draft, PARTIES, { text: items.join(' and '), answers: [items.join(' and '), named] })
  draft.topics.at(-1)!.items = items
  return parties
}

/** Replaces the value of some clauses. The new value is the answer, unless a question asks for the original. */
function writeAmendment(draft: Draft, amended: Fact[], clauses: Fact[]): void {
  const date = addQuestions(
    draft,
    addFact(draft, AMENDED, amended.length ? drawUniqueValue(draft, 'later') : undefined),
  )
  if (!date.value) return
  addPage(draft.sheet)
  writeHeading(draft, draft.random.pick(['Amendment No. 1', 'First Amendment', 'Addendum']))
  writeParagraph(draft, [`On ${date.value.text} the parties agreed to amend the Agreement as set out below.`])
  assignPage(draft, [date])
  for (const clause of amended) {
    const question = `What was the ${uncapitalise(clause.field.labels[0]!)} before the amendment?`
    draft.topics.push({ fact: { ...clause }, question })
    clause.value = drawUniqueValue(draft, clause.field.value)
    const change = draft.random.pick(['is deleted and replaced with the following:', 'is amended to read:'])
    writeParagraph(draft, [`Section ${clauses.indexOf(clause) + 1} ${change}`, createSentence(draft, clause)], [clause])
  }
  writeParagraph(draft, ['All other provisions remain unchanged.'])
}
