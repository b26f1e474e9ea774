import { type Field, parseField } from '../catalogue/field.ts'
import {
  addFact,
  addQuestions,
  addUnlabelledFact,
  assignPage,
  type Draft,
  drawUniqueValue,
  type Fact,
  STATED_PROBABILITY,
  styleLabel,
} from '../draft.ts'
import { type Align, drawRule, type Run, reserveHeight, skipLines, writeRow, writeRuns } from '../sheet.ts'
import { createPlainValue, type Value } from '../values.ts'
import { fillTemplate, uncapitalise } from '../wording.ts'

const ISSUER = `company (seller) = Issuing company; Issuer; Which company issued this $?; Whose letterhead is this?;
  What organization is the $ from?; Which company's name is at the top?`
const TITLE = `subject = Title; Document title; What is the title of this $?; What is this document called?;
  How is the $ titled?`

/** The issuer's name in large type, with no label. Returns the name. */
export function writeLetterhead(draft: Draft, align: Align, contact = true): string {
  const { sheet, random, noun } = draft
  const name = drawUniqueValue(draft, 'company')
  const address = drawAddress(draft)
  const scale = 1.25 + random.next() * 0.6
  writeRuns(sheet, [{ text: random.bernoulli(0.3) ? name.text.toUpperCase() : name.text, bold: true, scale }], align)
  addUnlabelledFact(draft, parseField(fillTemplate(ISSUER, noun)), name)
  const details: [string, Value, Run[]][] = [
    ["address = Address of $; Where is $ located?; What is $'s address?", address.value, address.runs],
  ]
  if (contact) {
    const [phone, web] = [drawUniqueValue(draft, 'phone'), drawUniqueValue(draft, 'web')]
    const prefix = random.pick(['', 'Tel: ', 'Phone ', 'T '])
    details.push(
      ['phone (phone) = Phone number of $; How can I call $?', phone, [{ text: prefix + phone.text }]],
      ['web = Website; Web address; Where is $ found online?', web, [{ text: web.text }]],
    )
  }
  for (const [record, value, runs] of details) {
    const shown = random.bernoulli(STATED_PROBABILITY)
    const fact = addFact(draft, parseField(fillTemplate(record, name.text)), shown ? value : undefined)
    if (random.bernoulli(0.5)) addQuestions(draft, fact)
    if (!shown) continue
    writeRuns(
      sheet,
      runs.map((run) => ({ ...run, scale: 0.9 })),
      align,
    )
    assignPage(draft, [fact])
  }
  if (random.bernoulli(0.4)) drawRule(sheet)
  skipLines(sheet, 1.2)
  return name.text
}

export function writeTitle(draft: Draft, title: string, align: Align = draft.random.pick(['left', 'center'])): void {
  const { sheet, random } = draft
  const text = random.bernoulli(0.55) ? title.toUpperCase() : title
  writeRuns(sheet, [{ text, bold: random.bernoulli(0.85), scale: 1.3 + random.next() * 0.8 }], align)
  addUnlabelledFact(draft, parseField(fillTemplate(TITLE, draft.noun)), createPlainValue(text))
  skipLines(sheet, 0.9)
}

export function writeHeading({ sheet, labelStyle }: Draft, heading: string): void {
  reserveHeight(sheet, 90)
  writeRuns(sheet, [{ text: labelStyle.casing === 'upper' ? heading.toUpperCase() : heading, bold: true, scale: 1.1 }])
  skipLines(sheet, 0.3)
}

/** Names with their addresses side by side, each under its label unless `labelled` is false. */
export function writeAddresses(draft: Draft, parties: Fact[], labelled = true): void {
  const { sheet, random, labelStyle } = draft
  const width = sheet.width / Math.max(parties.length, 2)
  const blocks = parties.map((party) => ({ party, address: drawAddress(draft) }))
  const cells = blocks.map(({ party, address }, index) => {
    const label = { text: styleLabel(draft, party.label) + (labelStyle.colon ? ':' : ''), bold: true }
    const runs = [...(labelled ? [label] : []), { text: party.value!.text }, ...address.runs]
    return { x: sheet.left + index * width, width: (sheet.width < 300 ? sheet.width : width) - 14, runs }
  })
  writeRow(sheet, cells)
  for (const { party, address } of blocks) {
    const name = party.value!.text
    const role = uncapitalise(party.field.labels.includes(party.label) ? party.label : party.field.labels[0]!)
    const record = random.bernoulli(0.5) ? `Address of ${name}; Where is ${name} located?` : `${role} address`
    const answers = [address.value.text, `${name} ${address.value.text}`]
    addUnlabelledFact(draft, parseField(`address = ${record}`), { text: address.value.text, answers })
  }
  assignPage(draft, parties)
  skipLines(sheet, 1.2)
}

export function writeSignature(draft: Draft, signer: Field, closing: string): void {
  const { sheet } = draft
  const [name, job] = [drawUniqueValue(draft, 'person'), drawUniqueValue(draft, 'job')]
  const hasJob = draft.random.bernoulli(STATED_PROBABILITY)
  reserveHeight(sheet, 100)
  writeRuns(sheet, [{ text: closing }])
  skipLines(sheet, 2)
  writeRuns(sheet, [{ text: name.text }, { text: hasJob ? job.text : '' }])
  addUnlabelledFact(draft, signer, name)
  const record = fillTemplate('job = Job title of $; What position does $ hold?; What is the role of $?', name.text)
  assignPage(draft, [addQuestions(draft, addFact(draft, parseField(record), hasJob ? job : undefined))])
  skipLines(sheet, 1)
}

/** Page numbers, and on later pages perhaps a running name, in the bottom margin. */
export function writeFooters({ sheet, random }: Draft, runningName: string): void {
  const format = random.pick(['Page $ of %', '- $ -', 'Page $', '$ / %', ''])
  const named = random.bernoulli(0.5)
  const style = { y: sheet.paper[1] - sheet.margin / 2, size: 8, font: sheet.fonts[0] }
  for (const [index, { texts }] of sheet.pages.entries()) {
    const text = fillTemplate(format, String(index + 1)).replace('%', String(sheet.pages.length))
    if (text && sheet.pages.length > 1) texts.push({ ...style, text, x: sheet.left + sheet.width - 60 })
    if (named && index > 0) texts.push({ ...style, text: runningName, x: sheet.left })
  }
}

function drawAddress(draft: Draft): { value: Value; runs: Run[] } {
  const lines = [drawUniqueValue(draft, 'street').text, drawUniqueValue(draft, 'city').text]
  return { value: createPlainValue(lines.join(' ')), runs: lines.map((text) => ({ text })) }
}
