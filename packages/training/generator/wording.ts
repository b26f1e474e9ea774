import type { Random } from '../datasets/random.ts'
import type { Field } from './catalogue/field.ts'
import { ABBREVIATIONS, splitList } from './catalogue/words.ts'

// "$" is the label, and "%" the kind of document.
const ANY_LABEL = splitList(`$; $; $?; What is given for "$"?; What does the % show for $?; What is entered under $?;
  What is the value of "$"?; Find the $ field`)
const NOUN_LABEL = splitList(`What is the $?; What is the $?; What is the $?; What's the $?; What is the $ on this %?;
  What is the $ mentioned in the document?; What $ is listed?; Tell me the $; Which $ does the % give?;
  Can you find the $?; What was the $?`)
const NAME_LABEL = splitList('Who is the $?; Who is the $?; What is the name of the $?; Who is listed as $?')

/** Quotes a label or paraphrases it. `printed` is the label on the page, if any. */
export function phraseQuestion(field: Field, printed: string | undefined, noun: string, random: Random): string {
  if (field.questions.length && random.bernoulli(0.45)) return random.pick(field.questions)
  const label = printed && random.bernoulli(0.65) ? printed : random.pick(field.labels)
  const isPhrase = /\b(by|to|for|from|on|in|via|until|within|re|cc|regarding|dated|born|expires|pay)$/i.test(label)
  const isName = ['person', 'company'].includes(field.value) && !/name/i.test(label) && random.bernoulli(0.7)
  const templates = isPhrase || random.bernoulli(0.25) ? ANY_LABEL : isName ? NAME_LABEL : NOUN_LABEL
  return fillTemplate(random.pick(templates).replace('%', noun), random.bernoulli(0.7) ? uncapitalise(label) : label)
}

export function fillTemplate(template: string, text: string): string {
  return template.replaceAll('$', () => text)
}

/** Leaves initials such as "PO" as they are. */
export function uncapitalise(text: string): string {
  return text.replace(/\b[A-Z](?=[a-z-])/g, (letter) => letter.toLowerCase())
}

export function abbreviateLabel(label: string, random: Random): string {
  return label.replace(/\w+/g, (word) => random.pick(ABBREVIATIONS[word.toLowerCase()] ?? [word]))
}

/** Randomly lowercases the question or drops its question mark. */
export function addTypingNoise(question: string, random: Random): string {
  const cased = random.bernoulli(0.2) ? question.toLowerCase() : question
  return random.bernoulli(0.2) ? cased.replace(/\s*\?$/, '') : cased
}
