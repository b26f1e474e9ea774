import type { Frame } from '../extracted-page.ts'
import { getHeight, getWidth, unionFrames } from '../geometry.ts'
import { fillFrame, type GreyImage, WHITE } from './grey-image.ts'

/** How to walk an image along its rows or along its columns. */
type Axis = { mark: number; length: number; step: number; lanes: number; side: number }

// In letter heights.
const MIN_HORIZONTAL_RULE_LENGTH = 4
const MIN_VERTICAL_RULE_LENGTH = 3.2
const MIN_CELL_SIDE = 1.3
const MAX_RULE_THICKNESS = 0.5
// A page with more is a picture. The limit bounds the quadratic time of merging.
const MAX_RUNS = 5000

/**
 * Erases underlines and the lines of boxes and tables, which join letters together and read as stray marks.
 * Returns their frames.
 */
export function eraseRules(
  image: GreyImage,
  threshold: number,
  letterHeight: number,
  excluded: readonly Frame[],
): Frame[] {
  const { data, width, height } = image
  const rows: Axis = { mark: 1, length: width, step: 1, lanes: height, side: width }
  const columns: Axis = { mark: 2, length: height, step: width, lanes: width, side: 1 }
  const marks = new Uint8Array(data.length)
  // A thin rule is lighter than the letters.
  const ruleThreshold = Math.min(225, threshold + 25)

  function markRuns(
    { mark, length, step, lanes, side }: Axis,
    minLength: number,
    isRule: (from: number, to: number) => boolean,
  ): number[] {
    const marked: number[] = []
    const stride = Math.max(1, Math.floor(minLength))
    for (let lane = 0; lane < lanes; lane++) {
      const [first, last] = [lane * side, lane * side + (length - 1) * step]
      for (let index = first; index <= last; index += stride * step) {
        if (data[index]! >= ruleThreshold) continue
        let from = index
        while (from > first && data[from - step]! < ruleThreshold) from -= step
        while (index < last && data[index + step]! < ruleThreshold) index += step
        if (index - from < minLength * step || !isRule(from, index)) continue
        for (let pixel = from; pixel <= index; pixel += step) marks[pixel]! |= mark
        marked.push(from, index)
      }
    }
    return marked
  }

  /** Cuts across the rule at each of its pixels, and preserves the strokes of letters that touch or cross it. */
  function eraseRuns({ mark, step, side }: Axis, runs: number[]): void {
    const isLetter = (index: number): boolean => data[index]! < threshold && marks[index] === 0
    const fringe = Math.max(1, Math.round(letterHeight / 10))
    for (let run = 0; run < runs.length; run += 2) {
      for (let from = runs[run]!; from <= runs[run + 1]!; from += step) {
        if (!(marks[from]! & mark) || marks[from - side]! & mark) continue
        let to = from
        while (marks[to + side]! & mark) to += side
        const crossesRule = marks[from - side] || marks[to + side]
        if (to - from > MAX_RULE_THICKNESS * letterHeight * side && !crossesRule) continue
        const [before, after] = [isLetter(from - (fringe + 1) * side), isLetter(to + (fringe + 1) * side)]
        const [touchesBefore, touchesAfter] = [before && isLetter(from - side), after && isLetter(to + side)]
        if (touchesBefore && touchesAfter) continue
        const start = touchesBefore ? from + fringe * side : from - (before ? 0 : fringe) * side
        const end = touchesAfter ? to : to + (after ? 0 : fringe) * side
        for (let index = start; index <= end; index += side) data[index] = WHITE
      }
    }
  }

  const rowRuns = markRuns(rows, MIN_HORIZONTAL_RULE_LENGTH * letterHeight, () => true)
  const columnRuns = markRuns(columns, MIN_CELL_SIDE * letterHeight, (from, to) => {
    const joinsRules = marks[from + width]! & marks[to - width]! & rows.mark
    return joinsRules > 0 || to - from > MIN_VERTICAL_RULE_LENGTH * letterHeight * width
  })
  for (const frame of excluded) {
    const margin = getHeight(frame)
    const { left, top, right, bottom } = frame
    fillFrame(
      { ...image, data: marks },
      { left: left - margin, top: top - margin, right: right + margin, bottom: bottom + margin },
      0,
    )
  }
  eraseRuns(rows, rowRuns)
  eraseRuns(columns, columnRuns)
  return [rowRuns, columnRuns]
    .flatMap((runs) => mergeRuns(runs, width))
    .filter((frame) => Math.min(getWidth(frame), getHeight(frame)) <= MAX_RULE_THICKNESS * letterHeight)
}

/** Joins the runs that touch in adjacent lanes. `runs` has the first and last pixel index of each, lane by lane. */
function mergeRuns(runs: readonly number[], width: number): Frame[] {
  const frames: Frame[] = []
  for (let run = 0; run < Math.min(runs.length, 2 * MAX_RUNS); run += 2) {
    const [from, to] = [runs[run]!, runs[run + 1]!]
    const [left, top] = [from % width, Math.floor(from / width)]
    const frame = { left, top, right: (to % width) + 1, bottom: Math.floor(to / width) + 1 }
    const touching = frames.findLast(
      (other) => other.left <= frame.right && left <= other.right && other.top <= frame.bottom && top <= other.bottom,
    )
    if (touching) Object.assign(touching, unionFrames(touching, frame))
    else frames.push(frame)
  }
  return frames
}
