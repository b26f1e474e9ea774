import { meanBy, partition, sum } from 'es-toolkit'

export function printTable(title: string, header: string[], rows: (string | number)[][]): void {
  const formatRow = (cells: (string | number)[]): string => `| ${cells.join(' | ')} |`
  console.log(
    [`\n${title}\n`, formatRow(header), formatRow(header.map(() => '---')), ...rows.map(formatRow)].join('\n'),
  )
}

export function formatPercentage<Item>(items: readonly Item[], predicate: (item: Item) => boolean): string {
  return items.length === 0 ? '-' : (100 * meanBy(items, (item) => Number(predicate(item)))).toFixed(0)
}

/** The probability that an unanswerable question gets a higher score than an answerable one. */
export function formatAreaUnderCurve(scored: readonly { answerable: boolean; absent: number }[]): string {
  const [answerable, unanswerable] = partition(scored, (question) => question.answerable)
  const wins = unanswerable.flatMap((one) => answerable.map((other) => (Math.sign(one.absent - other.absent) + 1) / 2))
  return wins.length === 0 ? '-' : (sum(wins) / wins.length).toFixed(2)
}
