import type { Random } from '../datasets/random.ts'
import { splitList, WORDS } from './catalogue/words.ts'

/** How one document formats its dates and amounts. */
export type Conventions = { today: number; dateFormat: string; moneyFormat: string }

/** `answers` are the acceptable forms. A range has `ends`, and `prose` for use within a sentence. */
export type Value = { text: string; answers: string[]; prose?: string; ends?: [string, string] }

const DAY_MS = 86_400_000
const MONTHS = splitList('January;February;March;April;May;June;July;August;September;October;November;December')
const DATE_FORMATS = splitList(`{month} {d}, {yyyy}; {month} {d}, {yyyy}; {mon} {d}, {yyyy}; {d} {month} {yyyy};
  {mm}/{dd}/{yyyy}; {mm}/{dd}/{yy}; {m}/{d}/{yy}; {yyyy}-{mm}-{dd}; {dd}.{mm}.{yyyy}; {dd}-{mon}-{yy}; {dd} {mon} {yyyy};
  {dd}/{mm}/{yyyy}; {m}-{d}-{yy}; {month} {dth}, {yyyy}`)
const MONEY_FORMATS = splitList('$N; $N; $N; $N; N; N; $ N; £N; €N; USD N; N EUR')
const ORDINALS: Record<string, string> = { one: 'st', two: 'nd', few: 'rd', other: 'th' }
const ordinalRules = new Intl.PluralRules('en-US', { type: 'ordinal' })
const twoDecimals = new Intl.NumberFormat('en-US', { minimumFractionDigits: 2 })

export function drawConventions(random: Random): Conventions {
  return {
    today: Date.UTC(random.integer(1975, 2030), 0, random.integer(1, 365)),
    dateFormat: random.pick(DATE_FORMATS),
    moneyFormat: random.pick(MONEY_FORMATS),
  }
}

/** In a pattern, `<name>` is one of those words, "#" a digit, "^" a digit but 0, and "~" a capital letter. */
export function expandPattern(pattern: string, random: Random): string {
  return pattern.replace(/<(\w+)>|[#^~]/g, (mark, name?: string) => {
    if (name) return expandPattern(random.pick(WORDS[name]!), random)
    return mark === '~' ? random.pick([...'ABCDEFGHJKLMNPRSTVWXYZ']) : String(random.integer(mark === '^' ? 1 : 0, 9))
  })
}

export function createPlainValue(text: string): Value {
  return { text, answers: [text] }
}

export function createMoneyValue(cents: number, { moneyFormat }: Conventions): Value {
  const figure = twoDecimals.format(cents / 100)
  const text = moneyFormat.replace('N', figure)
  return { text, answers: [text, figure] }
}

export function drawValue(kind: string, conventions: Conventions, random: Random): Value {
  const drawDate = (from: number, to: number): string =>
    formatDate(new Date(conventions.today + random.integer(from, to) * DAY_MS), conventions.dateFormat)
  switch (kind) {
    case 'date':
      return createPlainValue(drawDate(-6, 6))
    case 'earlier':
      return createPlainValue(drawDate(-120, -7))
    case 'later':
      return createPlainValue(drawDate(7, 120))
    case 'birth':
      return createPlainValue(drawDate(-25_000, -7_000))
    case 'range':
      return createDateRange(drawDate(-60, -20), drawDate(-19, 30), random)
    case 'fee':
      return createMoneyValue(random.integer(300, 40_000), conventions)
    case 'amount':
      return createMoneyValue(random.integer(500, 99_999) * random.pick([1, 10, 100, 1000]), conventions)
    case 'person': {
      const text = expandPattern('<person>', random)
      return { text, answers: [text, text.replace('Dr. ', '')] }
    }
    case 'email':
    case 'web':
      return createPlainValue(expandPattern(`<${kind}>`, random).toLowerCase())
    default:
      return createPlainValue(expandPattern(kind in WORDS ? `<${kind}>` : random.pick(kind.split(' / ')), random))
  }
}

function createDateRange(start: string, end: string, random: Random): Value {
  const text = `${start} ${random.pick(['-', '–', 'to', 'through'])} ${end}`
  const prose = `from ${start} to ${end}`
  return {
    text: random.bernoulli(0.2) ? prose : text,
    answers: [text, prose, `${start} to ${end}`],
    prose,
    ends: [start, end],
  }
}

function formatDate(date: Date, format: string): string {
  const [yyyy, mm, dd] = date.toISOString().split(/[-T]/)
  const month = MONTHS[date.getUTCMonth()]!
  const d = date.getUTCDate()
  const dth = `${d}${ORDINALS[ordinalRules.select(d)]}`
  const parts = { yyyy, yy: yyyy!.slice(2), mm, m: Number(mm), month, mon: month.slice(0, 3), dd, d, dth }
  return format.replace(/\{(\w+)\}/g, (_, name: keyof typeof parts) => String(parts[name]))
}
