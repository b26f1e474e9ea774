/** For each question type: its keywords, and a prototype phrase whose embedding is near its paraphrases. */
export const QUESTION_TYPE_CUES = {
  date: { keywords: /^(when|(by|until|since|from) when)\b|\b(date|dated|what day)\b/, prototype: 'on what date' },
  year: { keywords: /\b(what|which) (fiscal |financial )?years?\b/, prototype: 'in which year' },
  duration: {
    keywords: /\bhow (long|soon|many (days|weeks|months|years))\b|\b(period|duration)\b/,
    prototype: 'how long a period of time',
  },
  amount: { keywords: /\bhow much\b|\b(amount|total|cost|price)\b/, prototype: 'how much money in total' },
  quantity: {
    keywords: /\bhow many\b|\bnumber of\b|%|\b(percent\w*|rate)\b/,
    prototype: 'how many or what percentage',
  },
  identifier: { keywords: /#|\b(number(?! of)|no\.|id|code)(?!\w)/, prototype: 'what is the reference number' },
  name: { keywords: /\b(who|whom|whose|name)\b/, prototype: 'who is the person or company' },
  place: { keywords: /\b(where|address|city|country)\b/, prototype: 'where is the place' },
  title: {
    keywords: /\b(title|titled|heading|called|(kind|type) of document)\b/,
    prototype: 'what is the title of the document',
  },
  explanation: {
    keywords: /^(why|how (is|are|was|were|do|does|did))\b|\bwhat (does|do) .* (mean|say)/,
    prototype: 'why and how, explain the reason',
  },
} as const satisfies Record<string, { keywords: RegExp; prototype: string }>

/** Prototype phrases for the two ends of a range. */
export const RANGE_PROTOTYPES = { start: 'start, begin, first, from', end: 'end, finish, last, until' }
