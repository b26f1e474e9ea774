import { clamp } from 'es-toolkit'
import type { Engine } from '../../core/engine.ts'
import { renderPage } from '../../core/indexing/render-page.ts'
import { type Box, getBoundingBox } from '../../core/page.ts'
import type { Report } from '../report.ts'
import { sanitizeText } from './message.ts'

type ImageUpload = { file: Buffer; filename: string; title: string; alt_text: string }

const LONGEST_EDGE = 1400
/** A fraction of the page's height, above and below the answer. */
const VERTICAL_MARGIN = 0.12

/** For each cited answer, a crop of its page, with its words highlighted. */
export async function renderCitationImages(report: Report, engine: Engine): Promise<ImageUpload[]> {
  const images: ImageUpload[] = []
  for (const { citation, question, source } of report.findings) {
    const { name, document } = source ?? report
    if (!citation || !document) continue
    const { page, boxes } = citation
    const region = boxes.length > 0 ? getCropRegion(getBoundingBox(boxes)) : undefined
    const png = await renderPage([document], page, engine, {
      longestEdge: LONGEST_EDGE,
      format: 'png',
      region,
      highlights: boxes,
    })
    images.push({
      file: Buffer.from(png),
      filename: `page-${page}.png`,
      title: sanitizeText(`Page ${page} of ${name}`),
      alt_text: sanitizeText(`The passage that bears on: ${question}`),
    })
  }
  return images
}

function getCropRegion(box: Box): Box {
  const height = Math.min(1, box.height + 2 * VERTICAL_MARGIN)
  return { left: 0, top: clamp(box.top - VERTICAL_MARGIN, 0, 1 - height), width: 1, height }
}
