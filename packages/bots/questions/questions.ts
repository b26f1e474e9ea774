import { uniqBy, upperFirst } from 'es-toolkit'
import { compactText } from '../../core/text/terms.ts'
import { type Item, splitItems } from './items.ts'
import {
  ACKNOWLEDGEMENT,
  COMMAND,
  COVERING_NOTE,
  FILLER,
  OPENER,
  REQUEST,
  SECOND_QUESTION,
  SMALL_TALK,
  TRAILING_COURTESY,
} from './phrases.ts'

const MAX_TOPIC_WORDS = 10

// After a question mark, or after a full stop that isn't that of an initial or an abbreviation such as "No." or "Corp."
const SENTENCE_BREAK =
  /(?<=[?!]) |(?<=\p{L}\?)(?=\p{Lu}\p{L}* )|(?<=\.)(?<!\b(?:\p{L}|\p{Lu}\p{Ll}{1,2}|Corp|Prof|Dept|vs|etc|no|incl|excl|approx)\.) /u

/** The questions in `text`, without greetings and fillers. A list's entries count as questions if the text requests them. */
export function extractQuestions(text: string): string[] {
  const items = splitItems(text)
  const questionsByItem = items.map(({ text }) => splitSentences(text).flatMap(parseQuestions))
  const questions = items.flatMap((item, itemIndex) => {
    if (questionsByItem[itemIndex]!.length > 0) return questionsByItem[itemIndex]!
    return item.isListEntry && isTopic(item.text) && isRequestList(items, questionsByItem, itemIndex) ? [item.text] : []
  })
  return deduplicateQuestions(questions)
}

/** Lines such as "invoice total", which name a value to look up. They are the fallback for a message with no question. */
export function extractTopics(text: string): string[] {
  const lines = splitItems(text).map((item) => stripFillers(item.text))
  return deduplicateQuestions(lines.filter((line) => isTopic(line) && !/[.!?,:]$/.test(line)))
}

export function isAcknowledgement(text: string): boolean {
  return ACKNOWLEDGEMENT.test(text.trim())
}

export function deduplicateQuestions(questions: readonly string[]): string[] {
  return uniqBy(questions, compactText)
}

function splitSentences(text: string): string[] {
  return text.split(SENTENCE_BREAK).flatMap((sentence) => {
    if (OPENER.test(stripFillers(sentence))) return sentence.split(SECOND_QUESTION)
    // "Here is the lease, what is the rent?" and "About the lease: what is the rent?"
    const lead = /^(.+?)([,:;.]| [-–—]) (.+)$/.exec(sentence)
    if (!lead || !startsQuestion(lead[3]!)) return [sentence]
    const isPreamble = !/^(?:if|for|in|on|under)\b/i.test(lead[1]!) && (lead[2] === '.' || COVERING_NOTE.test(lead[1]!))
    return isPreamble || SMALL_TALK.test(lead[1]!) ? lead[3]!.split(SECOND_QUESTION) : [sentence]
  })
}

function startsQuestion(text: string): boolean {
  const stripped = stripFillers(text)
  return (
    REQUEST.test(stripped) ||
    (OPENER.test(stripped) && (stripped.endsWith('?') || !/^(?:which|who|where)\b/.test(stripped)))
  )
}

function parseQuestions(sentence: string): string[] {
  const stripped = stripFillers(sentence)
  // "Could you look at the lease and tell me the rent?"
  const request = SMALL_TALK.test(stripped) ? stripFillers(/ (?:and|to) (.+)/.exec(stripped)?.[1] ?? '') : stripped
  if (!/\p{L}|^\d{4}\?$/u.test(request) || SMALL_TALK.test(request) || request.endsWith(':')) return []
  if (REQUEST.test(request)) return splitRequestObjects(request).map(toDirectQuestion)
  if (request !== stripped) return []
  if (COMMAND.test(stripped) || /\?["”'’)]$/.test(stripped)) return [upperFirst(stripped)]
  if (/[?？]!*$/.test(stripped)) return [upperFirst(stripped.replace(/[?？!]+$/, '?'))]
  return OPENER.test(stripped) && !stripped.endsWith('!') ? [upperFirst(stripped.replace(/\.*$/, '?'))] : []
}

/** "Tell me the total and the due date" asks for two things, but "the gap between the fee and the cap" is one. */
function splitRequestObjects(request: string): string[] {
  const objects = request.replace(REQUEST, '').replace(/[?.!]+$/, '')
  if (/\b(?:between|both|if|whether)\b/i.test(objects)) return [objects]
  return objects.split(/(?:,? and(?: also)?|,) (?=(?:the|what|who|when|where|how) )/i)
}

/** The object of a request as a question: "the due date" asks "What is the due date?" */
function toDirectQuestion(object: string): string {
  if (/^(?:if|whether) /i.test(object)) return `Is it true that ${object.replace(/^\w+ /, '')}?`
  if (!/^(?:the|its|their|our|my) /i.test(object)) {
    return `${upperFirst(object.replace(/^(\w+(?: much| long)?) (the .+) (is|are|was|were)$/i, '$1 $3 $2'))}?`
  }
  const [head = ''] = object.split(/ (?:of|for|in|on|from|to|between) /)
  return `What ${/[^su'’]s$/.test(head) ? 'are' : 'is'} ${object}?`
}

function stripFillers(sentence: string): string {
  let stripped = sentence.replace(TRAILING_COURTESY, '')
  while (FILLER.test(stripped)) stripped = stripped.replace(FILLER, '')
  return stripped
}

function isTopic(text: string): boolean {
  if (!/\p{L}{2}/u.test(text) || /[@/]\S+\.\w|https?:/.test(text)) return false
  return text.split(' ').length <= MAX_TOPIC_WORDS && !COVERING_NOTE.test(text) && !isAcknowledgement(text)
}

/** Whether the list around an entry is a request: it contains a question, or its heading requests it. */
function isRequestList(items: readonly Item[], questionsByItem: readonly string[][], itemIndex: number): boolean {
  const heading = items.findLastIndex((item, index) => index < itemIndex && !item.isListEntry)
  const next = items.findIndex((item, index) => index > itemIndex && !item.isListEntry)
  if (questionsByItem.slice(heading + 1, next < 0 ? undefined : next).flat().length > 0) return true
  return (
    heading < 0 ||
    /\b(?:need|know|tell|extract|find out|confirm|questions?|following|what)\b/i.test(items[heading]!.text)
  )
}
