import { cropSquare, type Raster } from '../vision/raster.ts'
import { resampleImage } from '../vision/resample.ts'

export const MAX_TILES_PER_SIDE = 4

/** A page that fits one tile has no rows or columns: it is only its thumbnail. */
export type Grid = { rows: number; columns: number }

/** Idefics3's tiles in reading order, then its thumbnail. The longest edge is the image's own, in whole tiles. */
export function splitIntoTiles(image: Raster, size: number): Grid & { tiles: Raster[] } {
  const longest = Math.max(image.width, image.height)
  const edge = Math.min(Math.ceil(longest / size), MAX_TILES_PER_SIDE) * size
  const scaleSide = (side: number): number => Math.max(2 * Math.ceil(Math.floor((side * edge) / longest) / 2), 1)
  const fitted = resampleImage(image, scaleSide(image.width), scaleSide(image.height), 'lanczos')
  const [rows, columns] = [Math.ceil(fitted.height / size), Math.ceil(fitted.width / size)]
  const padded = resampleImage(fitted, columns * size, rows * size, 'lanczos')
  if (edge === size) return { rows: 0, columns: 0, tiles: [padded] }
  const tiles = Array.from({ length: rows * columns }, (_, index) =>
    cropSquare(padded, (index % columns) * size, Math.floor(index / columns) * size, size),
  )
  return { rows, columns, tiles: [...tiles, resampleImage(padded, size, size, 'lanczos')] }
}
