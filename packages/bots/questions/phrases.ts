// How English messages are phrased around their questions. Each pattern sees one line or sentence, with single spaces.

const joinAlternatives = (...patterns: string[]): string => `(?:${patterns.join('|')})`
const compilePattern = (source: string): RegExp => new RegExp(source, 'iu')

const HELLO = joinAlternatives(
  'hi',
  'hiya',
  'hello',
  'hey',
  'dear',
  'greetings',
  'good (?:morning|afternoon|evening)',
  'morning(?=[,!]| all)',
)
const ADDRESSEE = joinAlternatives('there', 'all', 'team', 'everyone', 'pinpage', 'bot', 'again')
const THANKS = joinAlternatives('(?:many )?thanks', 'thank you', 'thx', 'ty', 'tia', 'cheers', 'much appreciated')
const PLEASE = joinAlternatives('please', 'pls', 'plz', 'kindly', 'possibly', 'also', 'just', 'quickly')
const QUESTION_WORD = joinAlternatives('what', 'which', 'who', 'whom', 'whose', 'when', 'where', 'why', 'how')
const AUXILIARY = joinAlternatives('is', 'are', 'was', 'were', 'does', 'did', 'has')
const MODAL = joinAlternatives('do', 'can', 'could', 'may', 'must', 'will', 'would', 'shall', 'should', 'have')
const PREPOSITION = joinAlternatives(
  'by',
  'on',
  'in',
  'to',
  'for',
  'from',
  'at',
  'under',
  'until',
  'with',
  'within',
  'after',
)
const TELL = joinAlternatives(
  '(?:tell|give|show|send|get|remind) (?:me|us)',
  'let (?:me|us) know',
  'mind (?:telling (?:me|us)|finding|checking|confirming)',
  'find(?: out| me)?',
  'get(?= the)',
  'look up',
  'pull out',
  '(?:double-)?check',
  'confirm',
  'extract',
  'provide',
  'identify',
  'advise',
)
const COULD_YOU = `(?:(?:can|could|would|will) (?:you|u)|would you be able to|(?:i was wondering if|any chance) you could|is it possible to) (?:${PLEASE} )*`
const THE_FILE = joinAlternatives(
  '(?:this|these|it|that|them)(?: one)?',
  '(?:the|this|these|my) (?:pdf|scan|invoice|receipt|contract|agreement|report)s?',
  '(?:the|this|these|my|a few|some) (?:\\w+ )?(?:attached|enclosed|following|below|questions?|attachments?|files?|documents?)(?: \\w+){0,2}',
)

export const BULLET =
  /^(?:[-*+–—] |[•◦▪‣·] ?|\(?(?:\d{1,2}|[a-i]|[ivx]{1,4})[.)] |\d{1,2}[.)](?=\p{L})|\d{1,2} ?[-:] |q(?:uestion )?\d{0,2}[.:)] ?)/iu

export const GREETING = compilePattern(
  `^${HELLO}\\b(?: ${ADDRESSEE}\\b)?(?:(?: (?!${QUESTION_WORD}\\b)[\\p{L}.@]+){0,3} ?(?:[,!:]| [-–—]|$))?[\\s.]*`,
)

export const ACKNOWLEDGEMENT = compilePattern(
  `\\b${THANKS}\\b|^(?:(?:ok|okay|great|perfect|nice|cool|got it|that helps|noted)\\b[\\s,.!]*)+$`,
)

export const SIGN_OFF = compilePattern(
  `^${joinAlternatives(
    `${THANKS}(?: (?:a lot|so much|very much|again|in advance|for (?:your|the) (?:help|time|assistance)|(?:and|&) (?:\\w+ )?regards))*`,
    '(?:with )?(?:(?:best|kind|kindest|warm|warmest) )?(?:regards|wishes)',
    '(?:all the )?best',
    '(?:yours )?(?:sincerely|faithfully|truly)',
    'br',
  )}(?:[,.!]*|, [\\p{L}. ]{1,30})$`,
)

/** Words before a question that add nothing to it. */
export const FILLER = compilePattern(
  `^${joinAlternatives(
    `${joinAlternatives('and', 'also', 'oh', 'so', 'ok', 'okay', 'great', 'sorry', 'btw', 'p\\.?s', 'please', 'pls', 'kindly', THANKS)}\\b[,.:!]*(?: [-–—])? `,
    `${joinAlternatives('first(?:ly)?', 'second(?:ly)?', 'third(?:ly)?', 'finally', 'lastly', 'next', 'by the way')}, `,
    '(?:(?:i have |just )?(?:a |one |my |another )?(?:quick |more |last |other |follow-up )?)(?:question|thing)(?: is| \\d+)?(?:[,:]| [-–—]) ',
    `(?:for each(?: \\w+)?|(?:in|on|from|for|regarding|according to) ${THE_FILE})[,:] `,
    '(?:when|if) you (?:have|get) (?:a |the )?(?:moment|minute|chance|second|sec|time),? ',
  )}`,
)

/** A request whose object is the real question: "Could you tell me", "I need to know". */
export const REQUEST = compilePattern(
  `^${joinAlternatives(
    `(?:${COULD_YOU})?(?:help (?:me|us) )?${TELL}(?: and ${TELL})?`,
    `do you (?:happen to )?know`,
    "(?:i|we)(?:['’]d| would)? (?:just |also )?(?:like|need|want) to (?:know|find out|check|confirm)",
    "(?:i|we)(?: was| were| am|['’]m) wondering",
    '(?:(?:i|we) )?(?:just |also )?need(?= the )',
    'any idea',
  )}(?: ${PLEASE})?[,:]? (?=${joinAlternatives(QUESTION_WORD, PREPOSITION, AUXILIARY, 'if', 'whether', 'the', 'its', 'their', 'our', 'my')}\\b)`,
)

export const TRAILING_COURTESY = compilePattern(
  `,? (?:please|pls|asap|for me|(?:in|on|from) the attached(?: \\w+)?|${THANKS})(?=[?.!]*$)`,
)

/** The start of a question, whether or not a question mark follows. "When we spoke" isn't one. */
export const OPENER = compilePattern(
  `^${joinAlternatives(
    `(?:${PREPOSITION} )?${QUESTION_WORD}(?:['’]?s)?\\b(?! (?:i|we|you|they|a|an)\\b)`,
    `${AUXILIARY} (?!been\\b|attached\\b)`,
    `${MODAL} (?:i|we|you|they|it|the|this|either|there)\\b`,
  )}`,
)

export const COMMAND = compilePattern('^(?:list|name|state|quote|summari[sz]e) (?:the|all|each|every|any|this)\\b')

/** The conjunction in "What is the total and when is it due?", but not in "When and where is it held?" */
export const SECOND_QUESTION = compilePattern(
  `(?<=\\w \\S{1,40} \\S{1,40}),? and (?=${QUESTION_WORD}(?:['’]s|(?: \\w+){0,2} (?:${AUXILIARY}|${MODAL})) )`,
)

/** Phrased as a question, but addressed to the recipient and not about the document. */
export const SMALL_TALK = compilePattern(
  `^${joinAlternatives(
    '(?:i )?hope\\b',
    "how(?: are|['’]s| is| was| have)? (?:you|things|it going|your (?:day|week|weekend))\\b",
    `${COULD_YOU}(?:help|assist|(?:take|have) a (?:quick )?look|look (?:at|into|over|through)|get back)\\b`,
    `${COULD_YOU}(?:answer|review|read|do|${TELL})(?: ${THE_FILE})?(?: (?:about|from|on|in|for) .*)?[?.:!]*$`,
    `${TELL} (?:${THE_FILE}[?.:!]*$|the (?:attached|enclosed|following)\\b|if (?:you|there are any questions|anything)\\b)`,
    'find .*\\b(?:attached|enclosed|herewith|for your \\w+)[.!]*$',
    '(?:(?:do you )?(?:have|got) )?(?:any |more )?(?:questions|thoughts|ideas)[?.!]*$',
    '(?:do you (?:really )?)?need (?:help[?.!]*$|to print\\b)',
    '(?:does that )?make sense|is that (?:ok|okay|possible)[?.!]*$|what can you do[?.!]*$',
  )}`,
)

/** A note that accompanies a file, as opposed to a topic to look up in it. */
export const COVERING_NOTE = compilePattern(
  `\\b${joinAlternatives('attach\\w*', 'enclos\\w+', 'here', 'fyi', 'see', 'below', 'above', 'i', 'we', 'you', 'your', '^(?:and )?(?:this|these)', '(?:this|these)(?: one| out| too)?$', 'another', 'as (?:discussed|promised|requested)', 'help', 'hope', 'test')}\\b`,
)
