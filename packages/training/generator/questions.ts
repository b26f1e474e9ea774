import { uniq } from 'es-toolkit'
import type { Labels } from '../datasets/question.ts'
import type { Draft, Topic } from './draft.ts'
import { getPageText } from './sheet.ts'
import { addTypingNoise } from './wording.ts'

export type GeneratedQuestion = { question: string } & Labels

/** A shorter answer, such as "12", occurs on other pages by coincidence. */
const DISTINCTIVE_LENGTH = 7

/** Labels six to eight of a finished draft's topics. */
export function chooseQuestions(draft: Draft): GeneratedQuestion[] {
  const { random, topics, sheet } = draft
  const texts = sheet.pages.map(getPageText)
  const isUnique = ({ question }: Topic): boolean =>
    topics.filter((other) => other.question.toLowerCase() === question.toLowerCase()).length === 1
  const unambiguous = topics.filter(
    (topic) => isUnique(topic) && (topic.fact.value || isProvablyAbsent(topic, draft, texts)),
  )
  return random
    .sample(unambiguous, random.integer(6, 8))
    .map((topic) => ({ question: topic.question, ...computeLabels(topic, texts) }))
    .map((labelled) => (texts.length > 1 && random.bernoulli(0.1) ? addPageReference(labelled, draft) : labelled))
    .map((labelled) => ({ ...labelled, question: addTypingNoise(labelled.question, random) }))
}

function addPageReference(labelled: GeneratedQuestion, { random, sheet }: Draft): GeneratedQuestion {
  if (labelled.pages.length > 1) return labelled
  const page = labelled.pages[0] ?? random.integer(1, sheet.pages.length)
  return { ...labelled, question: `On page ${page}: ${labelled.question}` }
}

function isProvablyAbsent({ fact: { field, page } }: Topic, { facts }: Draft, texts: string[]): boolean {
  if (field.family && facts.some((other) => other.value && other.field.family === field.family)) return false
  return page !== undefined || !field.labels.some((label) => texts.some((text) => containsPhrase(text, label)))
}

function computeLabels({ fact, answers = fact.value?.answers, items }: Topic, texts: string[]): Labels {
  if (!answers) return { answerable: false, answers: [], pages: [] }
  const distinctive = answers.filter((answer) => answer.length >= DISTINCTIVE_LENGTH)
  const pages = texts.flatMap((text, index) =>
    index + 1 === fact.page || distinctive.some((answer) => containsPhrase(text, answer)) ? [index + 1] : [],
  )
  return { answerable: true, answers: uniq(answers), pages, ...(items && { items }) }
}

function containsPhrase(text: string, phrase: string): boolean {
  return new RegExp(`(?<!\\w|\\d[,./-])${RegExp.escape(phrase)}(?!\\w|[,./-]\\d)`, 'i').test(text)
}
