import sharp, { type Sharp } from 'sharp'
import type { Box } from '../core/page.ts'
import type { RenderOptions } from '../core/ports/opener.ts'
import type { Raster } from './format.ts'
import { QUARTER_TURN, type Size } from './geometry.ts'

const HIGHLIGHT_COLOUR = 'rgb(255,226,64)'
/** Around a highlight, as a fraction of its height. */
const MARGIN = 0.15

/** Draws the highlights on a raster of `region`, rotates text at `angle` upright, and encodes the image. */
export async function encodeImage(
  raster: Raster,
  region: Box,
  angle: number,
  { highlights = [], format }: RenderOptions,
): Promise<Uint8Array> {
  // A separate pipeline, since sharp rotates before it composites.
  const highlighted = highlights.length > 0 ? await drawHighlights(raster, region, highlights) : raster
  const image = loadRaster(highlighted)
    .removeAlpha()
    .rotate(-90 * Math.round(angle / QUARTER_TURN) + 0)
  return (format === 'png' ? image.png({ compressionLevel: 3 }) : image.jpeg({ quality: 85 })).toBuffer()
}

function loadRaster({ data, width, height, channels }: Raster): Sharp {
  return sharp(data, { raw: { width, height, channels } })
}

/** A darken blend tints the background and leaves text dark. The boxes form one path, so overlaps are drawn once. */
async function drawHighlights(raster: Raster, region: Box, boxes: readonly Box[]): Promise<Raster> {
  const { width, height } = raster
  const path = boxes.map((box) => formatRectanglePath(box, region, raster)).join('')
  const svg = `<svg width="${width}" height="${height}"><path d="${path}" fill="${HIGHLIGHT_COLOUR}"/></svg>`
  const data = await loadRaster(raster)
    .composite([{ input: Buffer.from(svg), blend: 'darken' }])
    .removeAlpha()
    .raw()
    .toBuffer()
  return { data, width, height, channels: 3 }
}

/** In whole pixels. Empty if `box` is outside `region`. */
function formatRectanglePath(box: Box, region: Box, { width, height }: Size): string {
  const [scaleX, scaleY] = [width / region.width, height / region.height]
  const margin = MARGIN * Math.min(box.width * scaleX, box.height * scaleY)
  const left = Math.max(0, Math.floor((box.left - region.left) * scaleX - margin))
  const top = Math.max(0, Math.floor((box.top - region.top) * scaleY - margin))
  const right = Math.min(width, Math.ceil((box.left + box.width - region.left) * scaleX + margin))
  const bottom = Math.min(height, Math.ceil((box.top + box.height - region.top) * scaleY + margin))
  return left < right && top < bottom ? `M${left} ${top}H${right}V${bottom}H${left}Z` : ''
}
