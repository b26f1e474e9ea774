import { clamp } from 'es-toolkit/math'
import type { Box } from '../../core/page.ts'
import type { Frame } from '../extracted-page.ts'
import {
  composeTransforms,
  getHeight,
  getWidth,
  type Point,
  type Transform,
  toBox,
  transformPoint,
  unionFrames,
} from '../geometry.ts'
import { type Graphics, OBJECT, readObjectTransform } from './graphics.ts'
import type { LoadedPage } from './loaded-page.ts'
import { outputPointer, pdfium, readFloatOutput, readIntOutput } from './pdfium.ts'

type Fill = Frame & { colour: number }
type Subpath = { points: Point[]; edges: Frame[] }

const SEGMENT = { line: 0, move: 2 }
const WHITE = 0xffffff
// In points.
const MAX_RULE_THICKNESS = 3
const MAX_SLANT = 0.7
const MIN_PATH_LENGTH = 2
// A page with more is a drawing. The limits bound the quadratic steps here and in table detection.
const MAX_SHAPES = 8000
const MAX_PATH_SEGMENTS = 20_000
const BAND_COUNT = 64

/** A page's horizontal and vertical lines: strokes, thin rectangles, and the visible edges of shaded rectangles. */
export function readRules(page: LoadedPage, { shapes, paths }: Graphics): Box[] {
  if (paths > MAX_SHAPES) return []
  const strokes: Frame[] = []
  const fills: Fill[] = []

  function addPath(object: number, toDisplay: Transform): void {
    pdfium.FPDFPath_GetDrawMode(object, outputPointer, outputPointer + 4)
    const [isFilled, isStroked] = [readIntOutput(0) !== 0, readIntOutput(1) !== 0]
    const colour = isFilled ? readFillColour(object) : undefined
    if (!isStroked && colour === undefined) return
    for (const { points, edges } of readSubpaths(object, toDisplay)) {
      if (isStroked) strokes.push(...edges)
      if (colour === undefined || edges.length === 0) continue
      const bounds = points.map((point) => createFrame(point, point)).reduce(unionFrames)
      if (isThin(bounds) || (points.length <= 6 && edges.length >= 3)) fills.push({ ...bounds, colour })
    }
  }

  for (const { type, handle, frame, toDisplay } of shapes) {
    if (type !== OBJECT.path || Math.max(getWidth(frame), getHeight(frame)) < MIN_PATH_LENGTH) continue
    addPath(handle, composeTransforms(readObjectTransform(handle), toDisplay))
    if (strokes.length + fills.length > MAX_SHAPES) return []
  }
  return [...strokes, ...findVisibleEdges(fills, page.height)].map((frame) => toBox(frame, page))
}

/** As 0xRRGGBB, or undefined if the fill is transparent. */
function readFillColour(object: number): number | undefined {
  if (!pdfium.FPDFPageObj_GetFillColor(object, outputPointer, outputPointer + 4, outputPointer + 8, outputPointer + 12))
    return 0
  return readIntOutput(3) === 0 ? undefined : (readIntOutput(0) << 16) | (readIntOutput(1) << 8) | readIntOutput(2)
}

/** `edges` has only the straight, axis-aligned segments. */
function readSubpaths(object: number, toDisplay: Transform): Subpath[] {
  const subpaths: Subpath[] = []
  const count = Math.min(pdfium.FPDFPath_CountSegments(object), MAX_PATH_SEGMENTS)
  for (let index = 0; index < count; index++) {
    const segment = pdfium.FPDFPath_GetPathSegment(object, index)
    pdfium.FPDFPathSegment_GetPoint(segment, outputPointer, outputPointer + 4)
    const point = transformPoint(toDisplay, readFloatOutput(0), readFloatOutput(1))
    const type = pdfium.FPDFPathSegment_GetType(segment)
    if (type === SEGMENT.move || subpaths.length === 0) subpaths.push({ points: [], edges: [] })
    const { points, edges } = subpaths.at(-1)!
    const previous = points.at(-1)
    points.push(point)
    if (previous && type === SEGMENT.line) edges.push(...createEdge(previous, point))
    if (pdfium.FPDFPathSegment_GetClose(segment)) edges.push(...createEdge(point, points[0]!))
  }
  return subpaths
}

function createFrame(a: Point, b: Point): Frame {
  return { left: Math.min(a.x, b.x), top: Math.min(a.y, b.y), right: Math.max(a.x, b.x), bottom: Math.max(a.y, b.y) }
}

function createEdge(a: Point, b: Point): Frame[] {
  const sides = [Math.abs(a.x - b.x), Math.abs(a.y - b.y)]
  return Math.min(...sides) <= MAX_SLANT && Math.max(...sides) > MAX_SLANT ? [createFrame(a, b)] : []
}

function isThin(frame: Frame): boolean {
  return Math.min(getWidth(frame), getHeight(frame)) <= MAX_RULE_THICKNESS
}

/** Word shades a cell with one rectangle for each line of text, so an edge counts only where the colour changes. */
function findVisibleEdges(fills: readonly Fill[], pageHeight: number): Frame[] {
  const getBand = (y: number): number => Math.floor(clamp(y / pageHeight, 0, 1) * BAND_COUNT)
  const bands = Array.from({ length: BAND_COUNT + 1 }, (): Fill[] => [])
  for (const fill of fills)
    for (let band = getBand(fill.top); band <= getBand(fill.bottom); band++) bands[band]!.push(fill)
  const getColour = (x: number, y: number): number =>
    bands[getBand(y)]?.findLast(({ left, top, right, bottom }) => x >= left && x <= right && y >= top && y <= bottom)
      ?.colour ?? WHITE
  const offset = 0.4
  return fills.flatMap((fill) => {
    const { left, top, right, bottom, colour } = fill
    const [x, y] = [(left + right) / 2, (top + bottom) / 2]
    const horizontal = [top - offset, bottom + offset].filter((edge) => getColour(x, edge) !== colour)
    const vertical = [left - offset, right + offset].filter((edge) => getColour(edge, y) !== colour)
    if (isThin(fill)) return (getWidth(fill) > getHeight(fill) ? horizontal : vertical).length > 0 ? [fill] : []
    return [
      ...horizontal.map((edge) => ({ left, right, top: edge, bottom: edge })),
      ...vertical.map((edge) => ({ left: edge, right: edge, top, bottom })),
    ]
  })
}
