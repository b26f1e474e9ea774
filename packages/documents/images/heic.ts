import decode from 'heic-decode'
import { PinpageError } from '../../core/errors.ts'
import type { Raster } from '../format.ts'
import type { Size } from '../geometry.ts'
import { checkPixels } from '../limits.ts'

/** The library's published types lag behind it. */
type Images = (Size & { decode(): Promise<Size & { data: Uint8ClampedArray }> })[] & { dispose(): void }

/** sharp's own builds have no HEVC decoder. The file's orientation is applied to the result. */
export async function decodeHeic(buffer: Uint8Array): Promise<Raster> {
  try {
    const images = (await decode.all({ buffer })) as unknown as Images
    try {
      checkPixels(images[0]!)
      const { width, height, data } = await images[0]!.decode()
      return { data: new Uint8Array(data.buffer), width, height, channels: 4 }
    } finally {
      images.dispose()
    }
  } catch (cause) {
    if (cause instanceof PinpageError) throw cause
    throw new PinpageError('damaged_file', "The HEIC image is damaged or cut short, and can't be decoded.", { cause })
  }
}
