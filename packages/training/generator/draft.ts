import type { Random } from '../datasets/random.ts'
import type { Field } from './catalogue/field.ts'
import { createSheet, type Sheet } from './sheet.ts'
import { type Conventions, drawConventions, drawValue, type Value } from './values.ts'
import { abbreviateLabel, fillTemplate, phraseQuestion, uncapitalise } from './wording.ts'

/** A field's instance in one document. With no value it is a blank, and with no page it isn't printed at all. */
export type Fact = { field: Field; label: string; value?: Value; page?: number }

/** A question that may be asked. Its fact decides the answer, unless `answers` does. */
export type Topic = { question: string; fact: Fact; answers?: string[]; items?: string[] }

export type Draft = {
  random: Random
  sheet: Sheet
  conventions: Conventions
  /** What a question calls the document. */
  noun: string
  labelStyle: { casing: 'upper' | 'title' | 'sentence'; abbreviated: number; bold: boolean; colon: boolean }
  facts: Fact[]
  topics: Topic[]
  used: Set<string>
}

/** The probability that a document states a field. Each is asked about either way, so wording does not leak the label. */
export const STATED_PROBABILITY = 0.7

export function createDraft(noun: string, random: Random): Draft {
  const labelStyle = {
    casing: random.pick(['upper', 'title', 'title', 'sentence'] as const),
    abbreviated: random.pick([0, 0.3, 0.8]),
    bold: random.bernoulli(0.55),
    colon: random.bernoulli(0.65),
  }
  const sheet = createSheet(random, noun === 'receipt')
  const conventions = drawConventions(random)
  return { random, sheet, conventions, noun, labelStyle, facts: [], topics: [], used: new Set() }
}

/** Draws a value not yet in the document, if possible, so that no answer is correct by coincidence. */
export function drawUniqueValue({ conventions, random, used }: Draft, kind: string): Value {
  let value = drawValue(kind, conventions, random)
  for (let attempt = 0; attempt < 20 && used.has(value.text); attempt++) value = drawValue(kind, conventions, random)
  used.add(value.text)
  return value
}

export function styleLabel({ labelStyle, random }: Draft, label: string): string {
  const text = random.bernoulli(labelStyle.abbreviated) ? abbreviateLabel(label, random) : label
  if (labelStyle.casing === 'upper') return text.toUpperCase()
  return labelStyle.casing === 'title' ? text.replace(/ (?!of )[a-z]/g, (start) => start.toUpperCase()) : text
}

export function addFact(draft: Draft, field: Field, value: Value | undefined, label?: string): Fact {
  const fact = { field, value, label: label ?? draft.random.pick([...field.labels, ...field.looseLabels]) }
  draft.facts.push(fact)
  return fact
}

/** Adds the questions for a fact. `quotable` says whether they may quote its label. */
export function addQuestions(draft: Draft, fact: Fact, quotable = fact.field.labels.includes(fact.label)): Fact {
  const { random, topics, noun } = draft
  topics.push({ fact, question: phraseQuestion(fact.field, quotable ? fact.label : undefined, noun, random) })
  if (fact.field.value !== 'range') return fact
  const ends = [
    ['When does the $ start?', 'What is the first day of the $?', '$ start date', 'From when does the $ run?'],
    ['When does the $ end?', 'What is the last day of the $?', '$ end date', 'Until when does the $ run?'],
  ]
  for (const [index, templates] of ends.entries()) {
    const question = fillTemplate(random.pick(templates), uncapitalise(fact.field.labels[0]!))
    topics.push({ fact, question, answers: fact.value?.ends?.slice(index, index + 1) })
  }
  return fact
}

/** Asks about every field, and returns those to print: most with a value, and a few as blanks. */
export function chooseFacts(draft: Draft, fields: Field[], { stated = STATED_PROBABILITY, blank = 0.2 } = {}): Fact[] {
  return fields.flatMap((field) => {
    const value = draft.random.bernoulli(stated) ? drawUniqueValue(draft, field.value) : undefined
    const fact = addFact(draft, field, value)
    const printed = value !== undefined || draft.random.bernoulli(blank)
    addQuestions(draft, fact, printed || undefined)
    return printed ? [fact] : []
  })
}

/** Assigns the current page to `facts`. */
export function assignPage({ sheet }: Draft, facts: Fact[]): void {
  for (const fact of facts) fact.page = sheet.pages.length
}

/** Adds a fact that has just been written with no label. */
export function addUnlabelledFact(draft: Draft, field: Field, value: Value): Fact {
  const fact = addQuestions(draft, addFact(draft, field, value), false)
  assignPage(draft, [fact])
  return fact
}
