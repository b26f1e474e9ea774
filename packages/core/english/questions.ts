import { checkQuestion } from '../text/question.ts'

const QUESTION_WORD = /\b(what|which|who|whom|whose|when|where|why|how)\b/i
export const AUXILIARY = /^(is|are|was|were|do|does|did|can|could|will|would|should|shall|may|must|has|have|had) /i
const REQUEST =
  /^(?:(?:please|(?:can|could|would) you|do you know|i (?:need|want|would like)(?: to know)?|(?:tell|give|show)(?: me| us)|find|extract|get|provide|identify|quote),? )+/i
const INSTRUCTION =
  /^(please |the |your )*(answer|round|format|(write|give|return|put)\b.*\b(answer|format|integer))\b/i
const CARDINALS = 'one two three four five six seven eight nine ten'.split(' ')
const ORDINALS = 'first second third fourth fifth sixth seventh eighth ninth tenth'.split(' ')
const COMMAND = /^(list|name (the|all|a|one|two|three)|describe|explain|summari[sz]e|compare|count|calculate|compute) /i

/** What a normalised question asks for. */
export const QUESTION_PATTERNS = {
  year: /\b(which|what) (\w+ ){0,2}(years?|fy)\b/i,
  table: /\b(table|shown?|provided?|included?|presented|reported|listed|covered)\b/i,
  checkbox: /\b(checked|ticked|selected|box)\b/i,
  /** A comparison by signed value, even among negative numbers. */
  signed: /\b(negative|worst|best)\b| [-−]\d/i,
}

/** Converts an upper-case question, a polite request or a bare label to the form that the models were trained on. */
export function normalizeQuestion(originalText: string): string {
  const checked = removeInstructions(checkQuestion(originalText))
  const cased = /\p{Ll}/u.test(checked) ? checked : checked.toLowerCase()
  const bareText = (cased.replace(REQUEST, '').replace(/(,? please)?[ ?.:!]*$/i, '') || cased).trim()
  const isSentence = QUESTION_WORD.test(bareText) || AUXILIARY.test(bareText) || COMMAND.test(bareText)
  const question = isSentence
    ? bareText
    : `what is ${/^(the|an?|this|its|my|our) /i.test(bareText) ? '' : 'the '}${bareText}`
  return `${question[0]!.toUpperCase()}${question.slice(1)}?`
}

/** Later sentences such as "Answer in millions." specify a format, and would add irrelevant search terms. */
function removeInstructions(question: string): string {
  const [first, ...rest] = question.split(/(?<=\? ?|\p{Ll}{2}\. |\d\. ?)(?=\p{L})/u)
  return [first, ...rest.filter((sentence) => sentence.includes('?') || !INSTRUCTION.test(sentence))].join('').trim()
}

/** The quoted text if there is any, otherwise `question` without its references to the document itself. */
export function extractSubject(question: string): string {
  const quoted = /^\w+ \w+ (?:the )?["“]([^"”]{2,})["”](?: \w+){0,4}\?$/.exec(question)?.[1]
  return quoted ?? question.replace(/\b(?:(?:on|in|of|from|to) )?(?:this \w+|the document)\b/gi, ' ')
}

/** `subject` without its leading "what is the" and its question mark. */
export function extractKeyPhrase(subject: string): string {
  return subject.replace(/^(what|which|who) (is|are|was|were) (the )?|\?$/gi, '').trim()
}

export function getComparisonDirection(question: string): number {
  if (!/\b(which|who|what year)\b/i.test(question) || /\b(second|third)\b/i.test(question)) return 0
  return findDirection(question)
}

/** 1 if `question` has only words for "larger", -1 if only for "smaller", otherwise 0. */
export function findDirection(question: string): number {
  const isMaximum = /\b((larg|high|great|bigg|old)(er|est)|most|more|maximum|best|exceed(s|ed)?|above)\b/i.test(
    question,
  )
  const isMinimum = /\b((small|low|few|young)(er|est)|least|less|minimum|worst|below|negative)\b/i.test(question)
  return Number(isMaximum) - Number(isMinimum)
}

/** Such as "table 2" or "figure 6". */
export function findElementReferences(question: string): string[] {
  const matches = question
    .toLowerCase()
    .matchAll(/\b(table|fig(?:ure)?|section|exhibit|appendix|chapter|schedule|clause|article)\.? ?(\d+(?:\.\d+)*)\b/g)
  return Array.from(matches, ([, kind, number]) => `${kind} ${number}`)
}

/** `findPage` returns the page on which a number such as "3" or "iv" is printed, which takes precedence. */
export function findPageReferences(
  question: string,
  pageCount: number,
  findPage?: (label: string) => number | undefined,
): number[] {
  const text = question.toLowerCase()
  const pageLists = Array.from(
    text.matchAll(/\b(?:page|slide)s? (\d+(?:(?:,| and|, and) \d+)*|[ivxl]+(?:(?:,| and|, and) [ivxl]+)*)\b/g),
    ([, pages]) => pages!,
  )
  const numbered = pageLists
    .flatMap((pages) => pages.match(/\d+|[ivxl]+/g)!)
    .map((label) => findPage?.(label) ?? Number(label))
    .filter(Number.isInteger)
  const spelled = CARDINALS.flatMap((word, index) =>
    new RegExp(`\\b((page|slide) ${word}|${ORDINALS[index]} (page|slide))\\b`).test(text) ? [index + 1] : [],
  )
  const first = /\b(cover|front|title) (page|slide)\b|\bon the cover\b/.test(text) ? [1] : []
  const last = /\b(last|final) (page|slide)\b/.test(text) ? [pageCount] : []
  return [...numbered, ...spelled, ...first, ...last]
}

/** The name of the requested clause, as in "what does the termination clause say?". */
export function findClauseName(question: string): string | undefined {
  const noun = '(?:clause|provision|section|paragraph)'
  const patterns = [
    `^what (?:is|does) (?:the )?(?:(?:full|whole|exact) )?(?:(?:text|wording) of the )?((?:[\\w'’-]+ ){1,4}?)${noun}(?: say| state| provide)?`,
    `^what (?:is|does) (?:the )?${noun} (?:on|about|for|regarding|concerning) (.+?)(?: say| state)?`,
    `^what (?:is|does) (?:the )?(?:(?:text|wording) of )?${noun} (\\d[\\d.]*)(?: say| state)?`,
  ]
  const subject = extractSubject(question).replace(/ *\?$/, '')
  return patterns
    .map((pattern) => new RegExp(`${pattern}$`, 'i').exec(subject)?.[1])
    .find((name) => name && !/\b(of|in|under)\b.* the /.test(name))
}
