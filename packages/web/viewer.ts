import { clamp } from 'es-toolkit'
import type { Box } from '../api/client/index.ts'
import type { DocumentEntry } from './document-entry.ts'
import { createElement, getElement } from './dom.ts'
import { createPageList, type PageList } from './page-list.ts'
import {
  centerOnPoint,
  centerOnRegion,
  getBoundingBox,
  getCenterPoint,
  getMaxPageWidth,
  isRegionVisible,
  type PagePoint,
  type PageRegion,
} from './viewport.ts'

type Highlight = { page: number; boxes: readonly Box[] }

export type Viewer = {
  /** Shows a ready document, or nothing. For the document already shown, it reloads the pages that failed. */
  open(entry?: DocumentEntry): void
  /** Replaces the highlights, and scrolls to `target`: by default, all of those on the first one's page. */
  reveal(highlights: readonly Highlight[], target?: Highlight): void
}

const ZOOM_LEVELS = [0.5, 0.75, 1, 1.5, 2, 3]
const MIN_FIT_ZOOM = 0.2
// Below this width, a highlight is too small to read at zoom 1.
const NARROW_VIEWPORT_PIXELS = 560
const READABLE_ZOOM = 2
const PAGE_GAP_PIXELS = 12

export function createViewer(): Viewer {
  const scroller = getElement('scroller')
  const pages = getElement('pages')
  const pageInput = getElement<HTMLInputElement>('page-number')
  let openEntry: DocumentEntry | undefined
  let pageList: PageList | undefined
  let zoom = 1
  /** Set by the zoom buttons. It is the upper bound when a highlight is fitted. */
  let userZoom: number | undefined
  let region: PageRegion | undefined
  /** A resize is observed only after layout, so the position is saved on every scroll. */
  let savedPosition: { point?: PagePoint; showsRegion?: boolean } = {}
  let observedSize = ''

  const findCenterPoint = (): PagePoint | undefined => getCenterPoint(scroller, pageList?.elements ?? [])
  const getScrollerSize = (): string => `${scroller.offsetWidth}x${scroller.offsetHeight}`

  function savePosition(): void {
    // A resize can clamp the scroll offset before the observer runs.
    if (getScrollerSize() !== observedSize) return
    savedPosition = {
      point: scroller.scrollTop > 0 ? findCenterPoint() : undefined,
      showsRegion: region && isRegionVisible(scroller, region),
    }
  }

  function handleResize(): void {
    observedSize = getScrollerSize()
    if (!pageList) return
    if (savedPosition.showsRegion) fitRegion()
    else if (savedPosition.point) centerOnPoint(scroller, savedPosition.point)
    savePosition()
    pageList.updateResolution()
  }

  function preservePosition(change: () => void): void {
    savePosition()
    change()
    if (savedPosition.point) centerOnPoint(scroller, savedPosition.point)
  }

  /** `change` sets a page's aspect ratio, which can move or resize the highlight. */
  function applyLayoutChange(change: () => void): void {
    preservePosition(change)
    if (savedPosition.showsRegion && region && !isRegionVisible(scroller, region)) fitRegion()
    savePosition()
  }

  function setZoom(value: number): void {
    zoom = value
    pages.style.setProperty('--zoom', String(zoom))
    getElement('zoom-out').ariaDisabled = String(zoom <= ZOOM_LEVELS[0]!)
    getElement('zoom-in').ariaDisabled = String(zoom >= ZOOM_LEVELS.at(-1)!)
  }

  function setUserZoom(value: number | undefined): void {
    if (!value) return
    userZoom = value
    preservePosition(() => setZoom(value))
    savePosition()
    pageList?.updateResolution()
  }

  /** Zooms and scrolls so that all of `region` is visible. */
  function fitRegion(): void {
    if (!region) return
    const preferredZoom = userZoom ?? (scroller.clientWidth < NARROW_VIEWPORT_PIXELS ? READABLE_ZOOM : 1)
    const padding = pages.offsetWidth - region.pageElement.offsetWidth
    const maxZoom = (zoom * (getMaxPageWidth(scroller, region) + padding)) / pages.offsetWidth
    setZoom(clamp(maxZoom, MIN_FIT_ZOOM, preferredZoom))
    centerOnRegion(scroller, region)
    savedPosition = { point: findCenterPoint(), showsRegion: true }
    pageList?.updateResolution()
  }

  function showPageNumber(): void {
    if (document.activeElement !== pageInput) pageInput.value = findCenterPoint()?.pageElement.dataset.page ?? ''
  }

  function scrollToPage(pageElement: HTMLElement): void {
    scroller.scrollTop = pageElement.offsetTop - PAGE_GAP_PIXELS
    savePosition()
  }

  getElement('zoom-in').onclick = () => setUserZoom(ZOOM_LEVELS.find((level) => level > zoom))
  getElement('zoom-out').onclick = () => setUserZoom(ZOOM_LEVELS.findLast((level) => level < zoom))
  for (const listener of [showPageNumber, savePosition])
    scroller.addEventListener('scroll', listener, { passive: true })
  new ResizeObserver(handleResize).observe(scroller, { box: 'border-box' })
  addEventListener('online', () => pageList?.retryFailed())
  pageInput.onfocus = () => pageInput.select()
  pageInput.onblur = showPageNumber
  pageInput.onchange = () => {
    const pageElement = pageList?.elements[clamp(Number.parseInt(pageInput.value, 10), 1, pageList.elements.length) - 1]
    if (!pageElement) return
    pageInput.value = pageElement.dataset.page!
    scrollToPage(pageElement)
  }

  return {
    open(entry) {
      if (entry && entry === openEntry) return pageList?.retryFailed()
      openEntry = entry
      pageList?.close()
      scroller.hidden = getElement('tools').hidden = !entry
      userZoom = region = undefined
      savedPosition = {}
      setZoom(1)
      pageList = entry && createPageList(entry, scroller, applyLayoutChange)
      pages.replaceChildren(...(pageList?.elements ?? []))
      scroller.scrollTo(0, 0)
      getElement('page-count').textContent = `of ${pageList?.elements.length}`
      pageInput.value = '1'
    },
    reveal(highlights, target) {
      for (const element of pages.querySelectorAll('.highlight')) element.remove()
      for (const { page, boxes } of highlights) pageList?.elements[page - 1]?.append(...boxes.map(createHighlight))
      const targets = target ? [target] : highlights.filter(({ page }) => page === highlights[0]!.page)
      const pageElement = targets[0] && pageList?.elements[targets[0].page - 1]
      const boxes = targets.flatMap((highlight) => highlight.boxes)
      region = pageElement && boxes.length > 0 ? { pageElement, box: getBoundingBox(boxes) } : undefined
      if (region) fitRegion()
      else if (pageElement) scrollToPage(pageElement)
      else savePosition()
    },
  }
}

function createHighlight(box: Box): HTMLElement {
  const element = createElement('div', { className: 'highlight' })
  for (const side of ['left', 'top', 'width', 'height'] as const) element.style[side] = `${box[side] * 100}%`
  return element
}
