import { DEGREE, getAngleDifference, type Point, type Size, transformPoint, unionFrames } from '../geometry.ts'
import { getCorners, type PositionedWord } from '../positioned-word.ts'
import type { Scan } from './correct-orientation.ts'
import { type Corners, findSheet } from './find-sheet.ts'
import { type GreyImage, WHITE } from './grey-image.ts'

/** `anchorWord` takes a word of `scan`, and adds its frame on the original photo. */
export type RectifiedScan = { scan: Scan; anchorWord(word: PositionedWord): PositionedWord }

type Projection = (x: number, y: number) => Point

/** A sheet whose corners are all this close to a right angle needs only deskewing. */
const RIGHT_ANGLE_TOLERANCE = 2 * DEGREE
const MAX_PIXELS = 16_000_000

/** Warps a sheet that is photographed at an angle to a rectangle. Any other `photo` is returned as it is. */
export function rectifyPhoto(photo: Scan): RectifiedScan {
  const corners = photo.onlyIf || photo.knownWordFrames.length > 0 ? undefined : findSheet(photo)
  if (!corners || isRectangle(corners)) return { scan: photo, anchorWord: (word) => word }
  const [top, right, bottom, left] = corners.map(({ x, y }, index) => {
    const next = corners[(index + 1) % 4]!
    return Math.hypot(next.x - x, next.y - y)
  })
  const [width, height] = [Math.max(top!, bottom!), Math.max(left!, right!)]
  const scale = Math.min(1, Math.sqrt(MAX_PIXELS / (width * height)))
  const size = { width: Math.round(scale * width), height: Math.round(scale * height) }
  const project = createProjection(size, corners)
  const [unit, , , , offsetX, offsetY] = photo.toPage
  return {
    scan: { ...photo, ...warpImage(photo, size, project) },
    anchorWord(word) {
      const anchor = getCorners(word)
        .map(({ x, y }) => project((x - offsetX) / unit, (y - offsetY) / unit))
        .map(({ x, y }) => transformPoint(photo.toPage, x, y))
        .map(({ x, y }) => ({ left: x, top: y, right: x, bottom: y }))
        .reduce(unionFrames)
      return { ...word, anchor }
    },
  }
}

function isRectangle(corners: Corners): boolean {
  const directions = corners.map(({ x, y }, index) => {
    const next = corners[(index + 1) % 4]!
    return Math.atan2(next.y - y, next.x - x)
  })
  return directions.every(
    (direction, index) =>
      getAngleDifference(directions.at(index - 1)! + Math.PI / 2, direction) < RIGHT_ANGLE_TOLERANCE,
  )
}

/** The homography from a rectangle of `size` to the quadrilateral with these corners. */
function createProjection({ width, height }: Size, [p0, p1, p2, p3]: Corners): Projection {
  const [sumX, sumY] = [p0.x - p1.x + p2.x - p3.x, p0.y - p1.y + p2.y - p3.y]
  const determinant = (p1.x - p2.x) * (p3.y - p2.y) - (p3.x - p2.x) * (p1.y - p2.y)
  const g = (sumX * (p3.y - p2.y) - sumY * (p3.x - p2.x)) / determinant
  const h = (sumY * (p1.x - p2.x) - sumX * (p1.y - p2.y)) / determinant
  return (x, y) => {
    const u = x / width
    const v = y / height
    const w = g * u + h * v + 1
    return {
      x: ((p1.x * (1 + g) - p0.x) * u + (p3.x * (1 + h) - p0.x) * v + p0.x) / w,
      y: ((p1.y * (1 + g) - p0.y) * u + (p3.y * (1 + h) - p0.y) * v + p0.y) / w,
    }
  }
}

/** With bilinear interpolation. */
function warpImage(source: GreyImage, { width, height }: Size, project: Projection): GreyImage {
  const { data: from, width: stride } = source
  const data = new Uint8Array(width * height).fill(WHITE)
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const { x, y } = project(column, row)
      if (!(x >= 0 && y >= 0 && x < stride - 1 && y < source.height - 1)) continue
      const index = Math.floor(y) * stride + Math.floor(x)
      const fraction = x - Math.floor(x)
      const upper = from[index]! + fraction * (from[index + 1]! - from[index]!)
      const lower = from[index + stride]! + fraction * (from[index + stride + 1]! - from[index + stride]!)
      data[row * width + column] = upper + (y - Math.floor(y)) * (lower - upper)
    }
  }
  return { data, width, height }
}
