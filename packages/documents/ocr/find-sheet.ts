import { maxBy } from 'es-toolkit/array'
import { sumBy } from 'es-toolkit/math'
import type { Point } from '../geometry.ts'
import { computeThreshold, type GreyImage, resample } from './grey-image.ts'

/** Clockwise from the top left. */
export type Corners = [Point, Point, Point, Point]

/** In pixels. */
const THUMBNAIL_EDGE = 320
const MAX_LIGHT_BORDER_FRACTION = 0.25
const MIN_SHEET_FRACTION = 0.08
/** The quadrilateral's area and the light area, as fractions of the area of the sheet's convex hull. */
const MIN_HULL_FRACTION = { quadrilateral: 0.94, light: 0.7 }
/** Light pixels outside the sheet may be a second sheet, or white text. */
const MAX_OUTSIDE_FRACTION = 0.15

/** The corners of a light sheet that lies on a darker background. Undefined if `image` shows no such quadrilateral. */
export function findSheet(image: GreyImage): Corners | undefined {
  const scale = Math.max(1, Math.max(image.width, image.height) / THUMBNAIL_EDGE)
  const [width, height] = [Math.floor(image.width / scale), Math.floor(image.height / scale)]
  if (Math.min(width, height) < 16) return undefined
  const thumbnail = resample(image, { width, height }, [scale, 0, 0, scale, 0, 0])
  const threshold = computeThreshold(thumbnail)
  const mask = thumbnail.data.map((intensity) => Number(intensity > threshold))
  let [lightCount, borderCount] = [0, 0]
  for (let x = 0; x < width; x++) borderCount += mask[width + x]! + mask[(height - 2) * width + x]!
  for (let y = 0; y < height; y++) borderCount += mask[y * width + 1]! + mask[(y + 1) * width - 2]!
  if (borderCount > MAX_LIGHT_BORDER_FRACTION * 2 * (width + height)) return undefined
  for (const isLight of mask) lightCount += isLight

  const pixels = findLargestComponent(mask, width)
  if (pixels.length < Math.max(MIN_SHEET_FRACTION * mask.length, (1 - MAX_OUTSIDE_FRACTION) * lightCount))
    return undefined
  const hull = computeConvexHull(
    pixels.map((index) => ({ x: (index % width) + 0.5, y: Math.floor(index / width) + 0.5 })),
  )
  const corners = fitQuadrilateral(hull)
  const hullArea = getPolygonArea(hull)
  if (
    getPolygonArea(corners) < MIN_HULL_FRACTION.quadrilateral * hullArea ||
    pixels.length < MIN_HULL_FRACTION.light * hullArea
  )
    return undefined
  const getTopEdgeCosine = (index: number): number => {
    const [from, to] = [corners[index]!, corners[(index + 1) % 4]!]
    return Math.cos(Math.atan2(to.y - from.y, to.x - from.x))
  }
  const first = maxBy([0, 1, 2, 3], getTopEdgeCosine)!
  return corners
    .map((_, index) => corners[(first + index) % 4]!)
    .map(({ x, y }) => ({ x: x * scale, y: y * scale })) as Corners
}

/** The pixel indexes of the largest 4-connected region of `mask`, which is cleared. */
function findLargestComponent(mask: Uint8Array, width: number): number[] {
  let largest: number[] = []
  for (let seed = mask.indexOf(1); seed >= 0; seed = mask.indexOf(1, seed)) {
    const component = [seed]
    mask[seed] = 0
    for (const index of component) {
      const x = index % width
      for (const next of [index - width, index + width, x > 0 ? index - 1 : -1, x < width - 1 ? index + 1 : -1]) {
        if (!mask[next]) continue
        mask[next] = 0
        component.push(next)
      }
    }
    if (component.length > largest.length) largest = component
  }
  return largest
}

/** Twice the signed area of a triangle, which is positive if it is clockwise. */
function computeCross(a: Point, b: Point, c: Point): number {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)
}

function getPolygonArea(points: readonly Point[]): number {
  return sumBy(points, (point, index) => computeCross(points[0]!, point, points[(index + 1) % points.length]!)) / 2
}

/** Andrew's monotone chain. The result is clockwise. */
function computeConvexHull(points: Point[]): Point[] {
  points.sort((a, b) => a.x - b.x || a.y - b.y)
  return [points, points.toReversed()].flatMap((sorted) => {
    const chain: Point[] = []
    for (const point of sorted) {
      while (chain.length > 1 && computeCross(chain.at(-2)!, chain.at(-1)!, point) <= 0) chain.pop()
      chain.push(point)
    }
    return chain.slice(0, -1)
  })
}

/** Removes the vertex that contributes the least area until four remain. */
function fitQuadrilateral(hull: readonly Point[]): Point[] {
  const vertices = [...hull]
  while (vertices.length > 4) {
    const areas = vertices.map((vertex, index) =>
      computeCross(vertices.at(index - 1)!, vertex, vertices[(index + 1) % vertices.length]!),
    )
    vertices.splice(areas.indexOf(Math.min(...areas)), 1)
  }
  return vertices
}
