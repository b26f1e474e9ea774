import { partition, range, sumBy } from 'es-toolkit'
import { writeAddresses, writeHeading, writeLetterhead, writeTitle } from '../blocks/headings.ts'
import { HORIZONTAL_STYLES, writePairs } from '../blocks/pairs.ts'
import { writeProse } from '../blocks/prose.ts'
import { writeRecords } from '../blocks/records.ts'
import { type Field, parseField } from '../catalogue/field.ts'
import { ITEMS, TRANSACTIONS } from '../catalogue/tables.ts'
import { INVOICE, ORDER, PARTIES, RECEIPT, STATEMENT, TOTALS, TRADE } from '../catalogue/trade.ts'
import { splitList, WORDS } from '../catalogue/words.ts'
import { addFact, addQuestions, chooseFacts, type Draft, type Fact, STATED_PROBABILITY } from '../draft.ts'
import { addPage, drawInColumn, drawRule, drawSideBySide, writeRuns } from '../sheet.ts'
import { createMoneyValue, createPlainValue } from '../values.ts'

const [BILL_TO, SHIP_TO, REMIT_TO, VENDOR] = PARTIES as [Field, Field, Field, Field]
const HOLDER = parseField('person = Account holder; Customer name; Whose account is it?; Who is the statement for?')

export function writeInvoice(draft: Draft): string {
  const title = draft.random.pick(splitList('Invoice; Invoice; Tax Invoice; Commercial Invoice; Sales Invoice'))
  return writeSale(draft, title, INVOICE, BILL_TO, [SHIP_TO, REMIT_TO])
}

export function writePurchaseOrder(draft: Draft): string {
  const title = draft.random.pick(splitList('Purchase Order; Purchase Order; Supply Order; Blanket Order'))
  return writeSale(draft, title, ORDER, VENDOR, [SHIP_TO])
}

export function writeStatement(draft: Draft): string {
  const { random } = draft
  const facts = chooseFacts(draft, STATEMENT)
  const title = random.pick(splitList('Statement of Account; Account Statement; Monthly Statement'))
  const issuer = writeHeader(draft, title, facts.splice(0, 3))
  writeAddresses(draft, chooseFacts(draft, [HOLDER], { stated: 1 }), random.bernoulli(0.4))
  const notes = extractProseFacts(draft, facts)
  writeHeading(draft, random.pick(['Summary', 'At a glance', 'Overview']))
  writePairs(draft, facts.splice(0, random.integer(3, 6)))
  writeRecords(draft, TRANSACTIONS, { rows: random.pick([5, 9, 14, 36]), questions: 5 })
  writePairs(draft, facts)
  writeProse(draft, notes, 1)
  return issuer
}

export function writeReceipt(draft: Draft): string {
  const { random, sheet } = draft
  const issuer = writeLetterhead(draft, 'center')
  const facts = chooseFacts(draft, RECEIPT, { blank: 0 })
  const style = random.pick(['inline', 'spread', 'aligned'] as const)
  writePairs(draft, facts.splice(0, random.integer(3, 5)), { style })
  drawRule(sheet)
  const prices = random.sample(WORDS.grocery!, random.integer(3, 7)).map((name) => ({
    name,
    cents: random.bernoulli(STATED_PROBABILITY) ? random.integer(99, 2999) : 0,
  }))
  prices[0]!.cents ||= 450
  const bought = prices.flatMap(({ name, cents }) => {
    const item = parseField(`fee = Price of ${name}; *${name}; How much was the ${name}?; What did the ${name} cost?`)
    const fact = addQuestions(
      draft,
      addFact(draft, item, cents ? createMoneyValue(cents, draft.conventions) : undefined, name),
    )
    return cents ? [fact] : []
  })
  writePairs(draft, bought, { style: 'spread' })
  const subtotal = sumBy(prices, ({ cents }) => cents)
  writePairs(draft, createTotals(draft, subtotal, false), { style: 'spread' })
  writePairs(draft, facts, { style })
  writeRuns(sheet, [{ text: random.pick(['Thank you!', 'Please come again', 'Customer copy']) }], 'center')
  return issuer
}

function writeSale(draft: Draft, title: string, ownFields: Field[], party: Field, otherParties: Field[]): string {
  const { random, sheet, conventions } = draft
  const facts = [
    ...chooseFacts(draft, ownFields.slice(0, 2), { stated: 0.85 }),
    ...chooseFacts(draft, random.shuffle([...ownFields.slice(2), ...random.sample(TRADE, random.integer(4, 10))])),
  ]
  const issuer = writeHeader(draft, title, facts.splice(0, random.integer(2, 4)))
  const others = chooseFacts(draft, otherParties, { stated: 0.5, blank: 0 })
  const parties = [...chooseFacts(draft, [party], { stated: 1 }), ...others]
  if (random.bernoulli(0.8)) writeAddresses(draft, parties)
  else facts.unshift(...parties)
  const notes = extractProseFacts(draft, facts)
  writePairs(draft, facts.splice(0, random.integer(3, 8)))
  const lines = range(random.pick([2, 3, 4, 6, 9, 24, 34])).map(() => ({
    units: random.integer(2, 40),
    price: random.integer(150, 60_000),
  }))
  const given = lines.map(({ units, price }) => [
    createPlainValue(`${units}`),
    createMoneyValue(price, conventions),
    createMoneyValue(units * price, conventions),
  ])
  writeRecords(draft, ITEMS, { rows: lines.length, questions: 3, given })
  if (lines.length > 8 && sheet.pages.length === 1 && random.bernoulli(0.5)) addPage(sheet)
  const subtotal = sumBy(lines, ({ units, price }) => units * price)
  const style = random.pick(['spread', 'spread', 'spread', 'flush', 'leaders', 'strip'] as const)
  drawInColumn(sheet, style === 'strip' ? 0 : 0.52, 1, () =>
    writePairs(draft, createTotals(draft, subtotal, true), { style }),
  )
  writePairs(draft, facts)
  writeProse(draft, notes, 1)
  return issuer
}

/** The letterhead, the title and the first few fields, in one of three arrangements. */
function writeHeader(draft: Draft, title: string, facts: Fact[]): string {
  const { random, sheet } = draft
  let issuer = ''
  const writeIssuer = (): void => {
    issuer = writeLetterhead(draft, sheet.width > 300 ? random.pick(['left', 'center', 'right']) : 'left')
  }
  const writeDetails = (): void => {
    writeTitle(draft, title)
    writePairs(draft, facts, { style: random.bernoulli(0.5) ? random.pick(HORIZONTAL_STYLES) : undefined })
  }
  const arrangement = random.next()
  if (arrangement < 0.5) drawSideBySide(sheet, writeIssuer, writeDetails)
  else if (arrangement < 0.65) drawSideBySide(sheet, writeDetails, writeIssuer)
  else for (const writePart of [writeIssuer, writeDetails]) writePart()
  return issuer
}

/** Moves some facts out of the list, to be stated in sentences. */
function extractProseFacts({ random }: Draft, facts: Fact[]): Fact[] {
  const [notes, rest] = partition(facts, ({ field, value }) => !!value && !!field.sentences[0] && random.bernoulli(0.4))
  facts.splice(0, facts.length, ...rest)
  return notes
}

function createTotals(draft: Draft, subtotal: number, onCredit: boolean): Fact[] {
  const { random, conventions } = draft
  const drawFraction = (probability: number, min: number, max: number): number =>
    random.bernoulli(probability) ? Math.round((subtotal * random.integer(min, max)) / 1000) : 0
  const [discount, shipping, tax] = [
    drawFraction(0.45, 20, 150),
    drawFraction(onCredit ? 0.55 : 0, 10, 60),
    drawFraction(0.7, 40, 210),
  ]
  const total = subtotal - discount + shipping + tax
  const paid = drawFraction(onCredit ? 0.35 : 0, 100, 600)
  const amounts = [total === subtotal ? 0 : subtotal, discount, shipping, tax, total, paid, paid && total - paid]
  // With nothing paid, the total is also what is owed, and goes by either name.
  const [totalField, , owedField] = TOTALS.slice(-3) as [Field, Field, Field]
  return TOTALS.flatMap((field, index) => {
    const cents = amounts[index]
    const fact = addFact(draft, field, cents ? createMoneyValue(cents, conventions) : undefined)
    if (onCredit || cents || index === 1 || index === 3) addQuestions(draft, fact, !!cents || undefined)
    if (field === totalField && onCredit && !paid && random.bernoulli(0.5)) {
      fact.label = random.pick(owedField.labels)
      draft.topics.at(-1)!.question = random.pick(field.questions)
      draft.topics.push({ fact, question: random.pick(owedField.questions) })
    }
    return cents ? [fact] : []
  })
}
