import { maxBy, partition, sumBy, uniqBy } from 'es-toolkit'
import { getCentreY, type Run } from './runs.ts'

type Cut = { above: Run[]; left: Run[]; right: Run[]; below: Run[]; score: number }

const MIN_CONTINUATION_LINES = 2
// Text that flows on one side only may have a figure or a table beside it, or just its own clause numbers.
const MIN_LINES_BESIDE_FIGURE = 6
const MIN_FIGURE_WORD_RATIO = 0.15

/** Splits a page at the gutters between columns of running text, and gives the regions in reading order. */
export function splitColumns(runs: Run[]): Run[][] {
  const byHeight = runs.toSorted((a, b) => getCentreY(a) - getCentreY(b))
  const cuts = findGutterPositions(byHeight).flatMap((x) => findCuts(x, byHeight))
  const cut = maxBy(cuts, ({ score }) => score)
  if (!cut) return runs.length > 0 ? [byHeight] : []
  return [cut.above, cut.left, cut.right, cut.below].flatMap(splitColumns)
}

/** A line that continues a sentence, which a table's cells and a form's labels seldom do. */
function isContinuationLine({ words }: Run): boolean {
  return words.length >= 3 && /^\p{Ll}/u.test(words[0]!.text)
}

function findGutterPositions(runs: readonly Run[]): number[] {
  const positions = runs.filter(isContinuationLine).flatMap(({ left, right, lineHeight }) => [
    { x: left - lineHeight / 3, lineHeight },
    { x: right + lineHeight / 3, lineHeight },
  ])
  return uniqBy(positions, ({ x, lineHeight }) => Math.round((2 * x) / lineHeight)).map(({ x }) => x)
}

/** Each vertical range of the page where no run crosses `x` and both sides look like columns. */
function findCuts(x: number, runs: readonly Run[]): Cut[] {
  const cuts: Cut[] = []
  let from = 0
  for (let to = 0; to <= runs.length; to++) {
    if (to < runs.length && !(runs[to]!.left < x && runs[to]!.right > x)) continue
    const [left, right] = partition(runs.slice(from, to), (run) => run.right <= x)
    const score = scoreCut(left, right)
    if (score > 0) cuts.push({ above: runs.slice(0, from), left, right, below: runs.slice(to), score })
    from = to + 1
  }
  return cuts
}

function scoreCut(left: readonly Run[], right: readonly Run[]): number {
  if (left.length === 0 || right.length === 0) return 0
  const [other, text] = [left, right].sort(
    (a, b) => a.filter(isContinuationLine).length - b.filter(isContinuationLine).length,
  ) as [Run[], Run[]]
  const [minCount, maxCount] = [other.filter(isContinuationLine).length, text.filter(isContinuationLine).length]
  if (minCount >= MIN_CONTINUATION_LINES) return minCount * (left.length + right.length)
  const countWords = (side: readonly Run[]): number => sumBy(side, (run) => run.words.length)
  const besideFigure =
    maxCount >= Math.max(MIN_LINES_BESIDE_FIGURE, text.length / 2) &&
    countWords(other) >= MIN_FIGURE_WORD_RATIO * countWords(text) &&
    getTotalWidth(other) >= getTotalWidth(text) / 2
  return besideFigure ? maxCount : 0
}

function getTotalWidth(runs: readonly Run[]): number {
  return maxBy(runs, (run) => run.right)!.right - maxBy(runs, (run) => -run.left)!.left
}
