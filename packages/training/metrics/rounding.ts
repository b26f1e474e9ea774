import { sumBy } from 'es-toolkit'

/** Rounds as Python does, so that figures agree with other tools to the last digit: an exact tie goes to even. */
export function roundHalfEven(value: number, digits = 0): number {
  const isTie = Math.abs(value * 2 ** (digits + 1)) % 2 === 1
  return isTie ? (2 * Math.round((value * 10 ** digits) / 2)) / 10 ** digits : Number(value.toFixed(digits))
}

/** The mean in percent, to one decimal. Null where there is nothing to average. */
export function computePercentage<Item>(
  items: readonly Item[],
  measure: (item: Item) => number | boolean,
): number | null {
  const total = sumBy(items, (item) => Number(measure(item)))
  return items.length ? roundHalfEven((100 * total) / items.length, 1) : null
}
