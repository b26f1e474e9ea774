import { PinpageError } from '../../core/errors.ts'
import { LIMITS } from '../../core/limits.ts'

/** `index` counts the file's images from 0. `pixelAspectRatio` is a pixel's height over its width: 2 in a standard fax. */
export type TiffPage = { index: number; pixelAspectRatio: number }

const TAG = { subfileType: 254, xResolution: 282, yResolution: 283 }
const THUMBNAIL_OR_MASK = 0b101
const BIG_TIFF = 43

/**
 * Walks the file's chain of images. sharp reports one resolution only, counts thumbnails as pages, and treats a
 * truncated file as one with fewer pages.
 */
export function listTiffPages(bytes: Uint8Array): TiffPage[] {
  try {
    const images = [...walkDirectories(new DataView(bytes.buffer, bytes.byteOffset, bytes.length))]
    const pages = images.filter((image) => !image.isThumbnail)
    return (pages.length > 0 ? pages : images.slice(0, 1)).map(({ index, pixelAspectRatio }) => ({
      index,
      pixelAspectRatio,
    }))
  } catch (cause) {
    throw new PinpageError('damaged_file', 'The TIFF is damaged or cut short: some of its pages are missing.', {
      cause,
    })
  }
}

function* walkDirectories(view: DataView): Generator<TiffPage & { isThumbnail: boolean }> {
  const isLittleEndian = view.getUint8(0) === 0x49
  const isBigTiff = view.getUint16(2, isLittleEndian) === BIG_TIFF
  const [countBytes, offsetBytes] = isBigTiff ? [8, 8] : [2, 4]
  const entryBytes = 4 + 2 * offsetBytes
  const readOffset = (index: number): number =>
    isBigTiff ? Number(view.getBigUint64(index, isLittleEndian)) : view.getUint32(index, isLittleEndian)
  const readRational = (value: number): number => {
    const index = isBigTiff ? value : readOffset(value)
    return view.getUint32(index, isLittleEndian) / view.getUint32(index + 4, isLittleEndian)
  }
  const seen = new Set<number>()
  for (let index = readOffset(offsetBytes); index !== 0 && !seen.has(index) && seen.size <= 2 * LIMITS.pages;) {
    const count = isBigTiff ? readOffset(index) : view.getUint16(index, isLittleEndian)
    const values = new Map<number, number>()
    // Tags are in ascending order, and those needed here are among the first.
    for (let entry = 0; entry < Math.min(count, 64); entry++) {
      const start = index + countBytes + entry * entryBytes
      values.set(view.getUint16(start, isLittleEndian), start + 4 + offsetBytes)
    }
    const [type, x, y] = [TAG.subfileType, TAG.xResolution, TAG.yResolution].map((tag) => values.get(tag))
    const shape = x && y ? readRational(x) / readRational(y) : 1
    const isThumbnail = type !== undefined && (view.getUint32(type, isLittleEndian) & THUMBNAIL_OR_MASK) !== 0
    yield { index: seen.size, pixelAspectRatio: shape > 0.2 && shape < 5 ? shape : 1, isThumbnail }
    seen.add(index)
    index = readOffset(index + countBytes + count * entryBytes)
  }
}
