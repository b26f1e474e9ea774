const NUMERALS = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
})
const MAX_VALUE = 3999

/** In lower case. A `value` outside 1-3999 is formatted in Arabic digits. */
export function formatRoman(value: number): string {
  if (!(value >= 1 && value <= MAX_VALUE)) return String(value)
  const [numeral, size] = NUMERALS.find((entry) => entry[1] <= value)!
  return value > size ? numeral + formatRoman(value - size) : numeral
}

/** Undefined unless `text` is a well-formed numeral in lower case. */
export function parseRoman(text: string): number | undefined {
  let [rest, value] = [text, 0]
  for (const [numeral, size] of NUMERALS) {
    for (; rest.startsWith(numeral); value += size) rest = rest.slice(numeral.length)
  }
  return value > 0 && formatRoman(value) === text ? value : undefined
}
