import type { Box } from '../api/client/index.ts'

/** `x` and `y` are fractions of the page. */
export type PagePoint = { pageElement: HTMLElement; x: number; y: number }
export type PageRegion = { pageElement: HTMLElement; box: Box }

// The toolbar overlays the bottom of the scroller.
const TOOLBAR_PIXELS = 58
const REGION_MARGIN_PIXELS = 10

/** The point at the center of the viewport. A binary search, since a document can have thousands of pages. */
export function getCenterPoint(scroller: HTMLElement, pageElements: readonly HTMLElement[]): PagePoint | undefined {
  const [x, y] = [scroller.scrollLeft + scroller.clientWidth / 2, scroller.scrollTop + scroller.clientHeight / 2]
  let [low, high] = [0, pageElements.length - 1]
  while (low < high) {
    const index = Math.ceil((low + high) / 2)
    if (pageElements[index]!.offsetTop <= y) low = index
    else high = index - 1
  }
  const pageElement = pageElements[low]
  if (!pageElement) return undefined
  const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = pageElement
  return { pageElement, x: (x - offsetLeft) / offsetWidth, y: (y - offsetTop) / offsetHeight }
}

export function centerOnPoint(scroller: HTMLElement, { pageElement, x, y }: PagePoint): void {
  const left = pageElement.offsetLeft + x * pageElement.offsetWidth - scroller.clientWidth / 2
  const top = pageElement.offsetTop + y * pageElement.offsetHeight - scroller.clientHeight / 2
  // Setting the position interrupts a scroll in progress, so a negligible change is skipped.
  if (Math.abs(top - scroller.scrollTop) + Math.abs(left - scroller.scrollLeft) > 2) scroller.scrollTo(left, top)
}

/** Centers the region in the area above the toolbar. */
export function centerOnRegion(scroller: HTMLElement, { pageElement, box }: PageRegion): void {
  const y = box.top + box.height / 2 + TOOLBAR_PIXELS / 2 / pageElement.offsetHeight
  centerOnPoint(scroller, { pageElement, x: box.left + box.width / 2, y })
}

export function isRegionVisible(scroller: HTMLElement, { pageElement, box }: PageRegion): boolean {
  const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = pageElement
  const left = offsetLeft + box.left * offsetWidth - scroller.scrollLeft
  const top = offsetTop + box.top * offsetHeight - scroller.scrollTop
  const [right, bottom] = [left + box.width * offsetWidth, top + box.height * offsetHeight]
  return left >= 0 && top >= 0 && right <= scroller.clientWidth && bottom <= scroller.clientHeight - TOOLBAR_PIXELS
}

/** The largest page width, in CSS pixels, at which the whole region fits in the viewport. */
export function getMaxPageWidth(scroller: HTMLElement, { pageElement, box }: PageRegion): number {
  const width = scroller.clientWidth - 2 * REGION_MARGIN_PIXELS
  const height = scroller.clientHeight - TOOLBAR_PIXELS - 2 * REGION_MARGIN_PIXELS
  return Math.min(width / box.width, (height / box.height) * (pageElement.offsetWidth / pageElement.offsetHeight))
}

export function getBoundingBox(boxes: readonly Box[]): Box {
  const left = Math.min(...boxes.map((box) => box.left))
  const top = Math.min(...boxes.map((box) => box.top))
  const right = Math.max(...boxes.map((box) => box.left + box.width))
  const bottom = Math.max(...boxes.map((box) => box.top + box.height))
  return { left, top, width: right - left, height: bottom - top }
}
