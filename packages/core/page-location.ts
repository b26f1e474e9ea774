import type { Box, CellAnchor, Page, PageMetadata, Span } from './page.ts'

/** Where `span`, or the whole page, is in the original file: `plan.xlsx, sheet "Costs", cell B4`. */
export function formatLocation(page: Page, span?: Span): string | undefined {
  const { attachment, sheet, cells, slide, attachmentPage } = page.source ?? {}
  const [first, last] =
    span && cells ? [span.from, span.to - 1].map((index) => findCell(page, page.words[index]!.box)?.[0]) : []
  const parts = [
    attachment,
    sheet && `sheet "${sheet}"`,
    first && (first === last ? `cell ${first}` : `cells ${first}:${last}`),
    slide && `slide ${slide}`,
    attachmentPage && `page ${attachmentPage}`,
  ]
  return parts.filter(Boolean).join(', ') || undefined
}

/** The sheet's cell that contains the centre of `box`. */
export function findCell({ width, height, source }: PageMetadata, box: Box): CellAnchor | undefined {
  const [x, y] = [(box.left + box.width / 2) * width, (box.top + box.height / 2) * height]
  return source?.cells?.findLast((cell) => cell[1] <= x && cell[2] <= y)
}
