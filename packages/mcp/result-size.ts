import { takeWhile } from 'es-toolkit'

/** Of a result's JSON. Clients truncate or reject a result of more than about 25,000 tokens. */
export const MAX_RESULT_CHARACTERS = 50_000
// Reserved for the warning that reports a truncation.
const WARNING_CHARACTERS = 200

export function measureJson(value: unknown): number {
  return JSON.stringify(value).length
}

/** The leading `items` that fit in a result whose other fields are `rest`, and a warning if some don't. */
export function truncateItems<Item>(
  items: readonly Item[],
  rest: object,
  name: string,
): { items: Item[]; warnings: string[] } {
  let size = measureJson(rest) + WARNING_CHARACTERS
  const kept = takeWhile(items, (item) => {
    size += measureJson(item) + 1
    return size <= MAX_RESULT_CHARACTERS
  })
  const warning = `Only the first ${kept.length} of ${items.length} ${name} fit in the result.`
  return { items: kept, warnings: kept.length < items.length ? [warning] : [] }
}
