import type { Frame } from '../extracted-page.ts'
import type { GreyImage } from './grey-image.ts'

/** A connected component: a letter, several merged letters, a speck or an image. */
export type Blob = Frame & { pixels: number }

type Run = { left: number; right: number; blob: UnionFindBlob }
type UnionFindBlob = Blob & { mergedInto?: UnionFindBlob }

/** A dense page of a newspaper has fewer letters than this. Beyond it, the smallest blobs are dropped as specks. */
const MAX_BLOBS = 40_000

/** Finds dark connected components or, with `light`, light ones, which are white text on a dark background. */
export function findBlobs({ data, width, height }: GreyImage, threshold: number, light = false): Blob[] {
  const blobs: Blob[] = []
  const [skipBackground, skipForeground] = light ? [skipDark, skipLight] : [skipLight, skipDark]
  let above: Run[] = []
  for (let y = 0; y <= height; y++) {
    const runs: Run[] = []
    for (let x = 0, first = 0, row = y * width; y < height && x < width;) {
      const left = skipBackground(data, row + x, row + width, threshold) - row
      if (left === width) break
      x = skipForeground(data, row + left, row + width, threshold) - row
      while (first < above.length && above[first]!.right < left) first++
      let blob: UnionFindBlob | undefined
      for (let index = first; index < above.length && above[index]!.left <= x; index++) {
        const other = findRoot(above[index]!.blob)
        blob = blob && blob !== other ? mergeBlobs(blob, other) : other
      }
      blob ??= { left, top: y, right: x, bottom: y + 1, pixels: 0, mergedInto: undefined }
      blob.left = Math.min(blob.left, left)
      blob.right = Math.max(blob.right, x)
      blob.bottom = y + 1
      blob.pixels += x - left
      runs.push({ left, right: x, blob })
    }
    const ended = new Set(above.map((run) => findRoot(run.blob)).filter((blob) => blob.bottom === y))
    for (const blob of ended) if (blob.pixels > 2) blobs.push(blob)
    above = runs
  }
  return blobs.length > MAX_BLOBS ? blobs.sort((a, b) => b.pixels - a.pixels).slice(0, MAX_BLOBS) : blobs
}

// These two loops visit every pixel, and V8 optimises them far better as functions of their own.
function skipLight(data: GreyImage['data'], start: number, end: number, threshold: number): number {
  let index = start
  while (index < end && data[index]! >= threshold) index++
  return index
}

function skipDark(data: GreyImage['data'], start: number, end: number, threshold: number): number {
  let index = start
  while (index < end && data[index]! < threshold) index++
  return index
}

function findRoot(blob: UnionFindBlob): UnionFindBlob {
  let root = blob
  while (root.mergedInto) root = root.mergedInto
  if (root !== blob) blob.mergedInto = root
  return root
}

function mergeBlobs(a: UnionFindBlob, b: UnionFindBlob): UnionFindBlob {
  const [large, small] = a.pixels > b.pixels ? [a, b] : [b, a]
  small.mergedInto = large
  large.left = Math.min(a.left, b.left)
  large.top = Math.min(a.top, b.top)
  large.right = Math.max(a.right, b.right)
  large.pixels += small.pixels
  return large
}
