import { writeAddresses, writeHeading, writeLetterhead, writeSignature, writeTitle } from '../blocks/headings.ts'
import { HORIZONTAL_STYLES, writePairs } from '../blocks/pairs.ts'
import { writeParagraph, writeProse } from '../blocks/prose.ts'
import { writeRecords } from '../blocks/records.ts'
import { writeSeries } from '../blocks/series.ts'
import type { Field } from '../catalogue/field.ts'
import { EVENT, FAX, HEADING, NEWS, REPORT } from '../catalogue/office.ts'
import { RECORDS, SERIES, SESSIONS } from '../catalogue/tables.ts'
import { splitList } from '../catalogue/words.ts'
import { assignPage, chooseFacts, type Draft, drawUniqueValue, type Fact } from '../draft.ts'
import { addPage, drawInColumn, drawRule, skipLines, writeRuns } from '../sheet.ts'
import { expandPattern } from '../values.ts'

const [TO, FROM, DATE, SUBJECT, COPY, REFERENCE] = HEADING as [Field, Field, Field, Field, Field, Field]

export function writeLetter(draft: Draft): string {
  const { random, sheet } = draft
  const issuer = writeLetterhead(draft, random.pick(['left', 'center', 'center', 'right']))
  const writeInline = (field: Field): void =>
    writePairs(draft, chooseFacts(draft, [field], { blank: 0 }), { style: 'inline' })
  for (const date of chooseUnlabelledFacts(draft, DATE, 0.85)) {
    writeRuns(sheet, [{ text: date.value!.text }], random.pick(['left', 'center', 'right']))
    assignPage(draft, [date])
    skipLines(sheet, 1)
  }
  writeInline(REFERENCE)
  const recipients = chooseUnlabelledFacts(draft, TO, 1)
  writeAddresses(draft, recipients, false)
  // A letter is about something even with no subject line, so only one that has it is asked.
  if (random.bernoulli(0.6)) writePairs(draft, chooseFacts(draft, [SUBJECT], { stated: 1 }), { style: 'inline' })
  writeParagraph(draft, [random.pick([`Dear ${recipients[0]!.value!.text},`, 'Dear Colleague:', 'Greetings,'])])
  writeNews(draft, random.integer(5, 10), random.pick([2, 3, 7]))
  const closing = random.pick(splitList('Sincerely,; Yours truly,; Kind regards,; Very truly yours,'))
  const signer = { ...FROM, questions: [...FROM.questions, 'Who signed the letter?'] }
  drawInColumn(sheet, random.pick([0, 0, 0.55]), 1, () => writeSignature(draft, signer, closing))
  writeInline(COPY)
  return issuer
}

export function writeMemo(draft: Draft): string {
  const { random, sheet } = draft
  const issuer = writeLetterhead(draft, random.pick(['left', 'center']))
  writeTitle(draft, random.pick(splitList('Memorandum; Memo; Interoffice Memorandum; Internal Correspondence')))
  writePairs(draft, chooseHeadingFacts(draft), { style: random.pick(HORIZONTAL_STYLES) })
  drawRule(sheet)
  writeNews(draft, random.integer(5, 10), random.pick([2, 3, 7]))
  if (random.bernoulli(0.35)) writeRecords(draft, random.pick(RECORDS), { rows: random.integer(3, 8), questions: 3 })
  return issuer
}

export function writeFax(draft: Draft): string {
  const { random } = draft
  const issuer = writeLetterhead(draft, random.pick(['left', 'center', 'right']), false)
  writeTitle(draft, random.pick(splitList('Fax; Facsimile Transmittal; Fax Cover Sheet; Telecopier Message')))
  writePairs(draft, [...chooseHeadingFacts(draft), ...chooseFacts(draft, FAX, { blank: 0.5 })])
  writeNews(draft, random.integer(0, 3), 2)
  return issuer
}

export function writeAgenda(draft: Draft): string {
  const { random } = draft
  const issuer = writeLetterhead(draft, random.pick(['left', 'center']))
  writeTitle(
    draft,
    expandPattern(`<quality> <matter> ${random.pick(splitList('Meeting Agenda; Conference; Forum Schedule'))}`, random),
  )
  const facts = chooseFacts(draft, EVENT)
  writePairs(draft, facts.splice(0, random.integer(3, 6)))
  writeRecords(draft, SESSIONS, { rows: random.integer(5, 14), questions: 7 })
  writePairs(draft, facts)
  return issuer
}

export function writeReport(draft: Draft): string {
  const { random, sheet } = draft
  const hasCover = random.bernoulli(0.3)
  const issuer = writeLetterhead(draft, hasCover ? 'center' : 'left', false)
  if (hasCover) skipLines(sheet, 10)
  writeTitle(draft, drawUniqueValue(draft, 'subject').text)
  writePairs(draft, chooseFacts(draft, random.sample(REPORT, 4), { blank: 0 }))
  if (hasCover) addPage(sheet)
  writeHeading(draft, random.pick(['Summary', 'Background', 'Introduction']))
  writeNews(draft, random.integer(2, 5), 5)
  const [first, ...others] = random.sample(SERIES, random.integer(2, 3))
  for (const [index, series] of others.entries()) writeSeries(draft, series, index + 1)
  writeSeries(draft, first!, random.bernoulli(0.5) ? others.length + 1 : undefined)
  if (random.bernoulli(0.5)) {
    writeHeading(draft, 'Appendix')
    writeRecords(draft, random.pick(RECORDS), { rows: random.integer(4, 10), questions: 4 })
  }
  return issuer
}

function chooseHeadingFacts(draft: Draft): Fact[] {
  return [
    ...chooseFacts(draft, draft.random.shuffle([TO, FROM, SUBJECT]), { stated: 1 }),
    ...chooseFacts(draft, [DATE, COPY, REFERENCE], { blank: 0.4 }),
  ]
}

function chooseUnlabelledFacts(draft: Draft, field: Field, stated: number): Fact[] {
  return chooseFacts(draft, [{ ...field, looseLabels: [] }], { stated, blank: 0 })
}

function writeNews(draft: Draft, count: number, padding: number): void {
  writeProse(draft, chooseFacts(draft, draft.random.sample(NEWS, count), { stated: 0.62, blank: 0 }), padding)
}
