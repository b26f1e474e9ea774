import { maxBy } from 'es-toolkit/array'
import type { Word } from '../core/page.ts'
import type { ExtractedWord, Frame } from './extracted-page.ts'
import type { Point, Size, Transform } from './geometry.ts'
import {
  createRotation,
  DEGREE,
  getAngleDifference,
  getHeight,
  toBox,
  toFrame,
  transformFrame,
  transformPoint,
} from './geometry.ts'

/** A word's position on the displayed page, in the page's units. Its baseline starts at (x, y). */
export type PositionedWord = Omit<Word, 'box'> & {
  x: number
  y: number
  /** Of the baseline, clockwise in radians. */
  angle: number
  length: number
  /** The frame to cite for a word that isn't printed at (x, y), such as one in a sticky note or on a rectified photo. */
  anchor?: Frame
}

/** A check box or a radio button, as a word. */
export const CHECKED = '[checked]'
export const UNCHECKED = '[unchecked]'

/** The fraction of the font size that lies above the baseline. */
const ASCENT = 0.8
const ANGLE_TOLERANCE = DEGREE
const DIRECTION_BIN_SIZE = 10 * DEGREE

function getFontFrame({ length, size }: PositionedWord, x = 0, y = 0): Frame {
  return { left: x, top: y - ASCENT * size, right: x + length, bottom: y + (1 - ASCENT) * size }
}

export function getBounds(word: PositionedWord): Frame {
  return word.anchor ?? transformFrame(createRotation(word.angle, word.x, word.y), getFontFrame(word))
}

/** Moves and scales `word`. Its angle is unchanged. */
export function transformWord(transform: Transform, word: PositionedWord): PositionedWord {
  const scale = Math.hypot(transform[0], transform[1])
  return { ...word, ...transformPoint(transform, word.x, word.y), length: word.length * scale, size: word.size * scale }
}

export function getCorners(word: PositionedWord): Point[] {
  const { left, top, right, bottom } = getFontFrame(word)
  const toPage = createRotation(word.angle, word.x, word.y)
  return [left, right].flatMap((x) => [top, bottom].map((y) => transformPoint(toPage, x, y)))
}

/** The angle that the most characters share. */
export function getDominantAngle(words: readonly PositionedWord[]): number {
  const characters = new Map<number, number>()
  for (const { angle, text } of words) characters.set(angle, (characters.get(angle) ?? 0) + text.length)
  const directions = new Map<number, number>()
  for (const [angle, count] of characters) {
    directions.set(getDirectionBin(angle), (directions.get(getDirectionBin(angle)) ?? 0) + count)
  }
  const direction = maxBy([...directions], ([, count]) => count)?.[0]
  const angles = [...characters].filter(([angle]) => getDirectionBin(angle) === direction)
  return maxBy(angles, ([, count]) => count)?.[0] ?? 0
}

function getDirectionBin(angle: number): number {
  return ((Math.round(angle / DIRECTION_BIN_SIZE) % 36) + 36) % 36
}

/**
 * Gives each word its displayed box and its horizontal frame. Text in another direction, such as up a
 * margin, is rotated to horizontal and framed below the page, so that it forms lines of its own and breaks no others.
 */
export function normaliseWordFrames(words: readonly PositionedWord[], page: Size): ExtractedWord[] {
  const dominantAngle = getDominantAngle(words)
  const pageFrame = transformFrame(createRotation(-dominantAngle), toFrame(page))
  const bands = new Map<number, number>()
  const getBandIndex = (angle: number): number => {
    if (getAngleDifference(angle, dominantAngle) < DIRECTION_BIN_SIZE) return 0
    if (!bands.has(getDirectionBin(angle))) bands.set(getDirectionBin(angle), bands.size + 1)
    return bands.get(getDirectionBin(angle))!
  }
  const centre = { x: (pageFrame.right - pageFrame.left) / 2, y: getHeight(pageFrame) / 2 }
  return words.map((word) => {
    const { text, size, bold, confidence, x, y, angle } = word
    const rotationAngle = getAngleDifference(angle, dominantAngle) < ANGLE_TOLERANCE ? dominantAngle : angle
    const start = transformPoint(
      createRotation(-rotationAngle, centre.x, centre.y),
      x - page.width / 2,
      y - page.height / 2,
    )
    const verticalOffset = getBandIndex(angle) * (page.width + page.height)
    const [box, frame] = [toBox(getBounds(word), page), getFontFrame(word, start.x, start.y + verticalOffset)]
    return { text, size, bold, confidence, box, frame }
  })
}
