// English word lists. The `_PATTERN` strings are regular expression sources for use with the `i` flag.

const FUNCTION_WORDS = new Set(
  `a about all also am an and any are as at be been being but by can could did do does for from had has have he her here
  him his how i if in into is it its may me might must my of on or our s shall she should so such than that the their
  them then there these they this those to us was we were what when where which while who whom whose why will with would
  you your`.split(/\s+/),
)

export function isFunctionWord(token: string): boolean {
  return FUNCTION_WORDS.has(token)
}

export const MONTH_ABBREVIATIONS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec']
export const MONTH_PATTERN = String.raw`(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`
export const DAY_PATTERN = String.raw`\d{1,2}(?: ?(?:st|nd|rd|th))?`
/** Between a day and its month, as in "3rd day of March". */
export const DAY_OF_PATTERN = '(?: day)?(?: of)?'

const NUMBER_WORD_PATTERN =
  '(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred)'
export const SPELLED_NUMBER_PATTERN = `${NUMBER_WORD_PATTERN}(?:[ -](?:and )?${NUMBER_WORD_PATTERN}){0,3}`
export const TIME_UNIT_PATTERN =
  '(?:(?:calendar|business|working|additional|consecutive|full) )?(?:minute|hour|day|week|month|year)s?'
export const CURRENCY_NAME_PATTERN = '(?:dollars|euros|pounds)'
export const PERCENT_PATTERN = '(?:%|per ?cent)'
/** The scale words that make a number an amount without a currency. */
export const AMOUNT_SCALE_PATTERN = '(?:million|billion)'
/** Powers of ten. */
export const SCALE_EXPONENTS: Record<string, number> = {
  thousand: 3,
  million: 6,
  billion: 9,
  trillion: 12,
  bn: 9,
  k: 3,
  m: 6,
  b: 9,
}
export const SCALE_PATTERN = `(?:${Object.keys(SCALE_EXPONENTS).join('|')})`
/** Accounting suffixes: a credit is negative and a debit is positive. */
export const CREDIT_PATTERN = String.raw`cr\.?`
export const DEBIT_PATTERN = String.raw`dr\.?`
