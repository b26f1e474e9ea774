import { delay, range } from 'es-toolkit'
import type { DocumentEntry } from './document-entry.ts'
import { createButton, createElement, preserveFocus } from './dom.ts'
import { getErrorMessage, isRetryable } from './errors.ts'
import { loadPageImage, selectImageSize } from './page-images.ts'

export type PageList = {
  /** One for each page. Only those near the viewport contain an image. */
  elements: HTMLElement[]
  /** Loads larger images where the current ones have become too small. */
  updateResolution(): void
  retryFailed(): void
  close(): void
}

// A page that is scrolled past within this time is never requested.
const DEBOUNCE_MS = 70

/** `applyLayoutChange` runs each update of a page's aspect ratio, which moves the pages below it. */
export function createPageList(
  entry: DocumentEntry,
  scroller: HTMLElement,
  applyLayoutChange: (change: () => void) => void,
): PageList {
  const elements = range(1, entry.info!.pageCount! + 1).map((page) => {
    const pageElement = createElement('div', { className: 'page' })
    pageElement.dataset.page = String(page)
    return pageElement
  })
  const activePages = new Map<HTMLElement, { size: number; controller: AbortController }>()
  let hasDefaultRatio = false

  async function loadPage(pageElement: HTMLElement): Promise<void> {
    const size = selectImageSize(Math.max(pageElement.offsetWidth, pageElement.offsetHeight))
    if ((activePages.get(pageElement)?.size ?? 0) >= size) return
    activePages.get(pageElement)?.controller.abort()
    const controller = new AbortController()
    activePages.set(pageElement, { size, controller })
    try {
      await delay(DEBOUNCE_MS, controller)
      showImage(pageElement, await loadPageImage(entry, Number(pageElement.dataset.page), size, controller.signal))
    } catch (error) {
      if (!controller.signal.aborted) showError(pageElement, error)
    }
  }

  function showImage(pageElement: HTMLElement, image: HTMLImageElement): void {
    const aspectRatio = `${image.naturalWidth} / ${image.naturalHeight}`
    clearPage(pageElement)
    pageElement.prepend(image)
    applyLayoutChange(() => {
      // The first loaded page sets the default for pages that haven't loaded.
      if (!hasDefaultRatio) scroller.style.setProperty('--aspect-ratio', aspectRatio)
      hasDefaultRatio = true
      pageElement.style.aspectRatio = aspectRatio
    })
  }

  function showError(pageElement: HTMLElement, error: unknown): void {
    const message = createElement('p', {}, getErrorMessage(error))
    const retry = isRetryable(error) && createButton('button', retryFailed, 'Try again')
    clearPage(pageElement)
    pageElement.append(createElement('div', { className: 'failure' }, message, retry))
  }

  function retryFailed(): void {
    for (const pageElement of [...activePages.keys()]) {
      if (!pageElement.querySelector('.failure')) continue
      unloadPage(pageElement)
      void loadPage(pageElement)
    }
  }

  function clearPage(pageElement: HTMLElement): void {
    preserveFocus(scroller, () => pageElement.querySelector('img, .failure')?.remove())
  }

  function unloadPage(pageElement: HTMLElement): void {
    activePages.get(pageElement)?.controller.abort()
    if (activePages.delete(pageElement)) clearPage(pageElement)
  }

  const observer = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes)
        void (isIntersecting ? loadPage : unloadPage)(target as HTMLElement)
    },
    { root: scroller, rootMargin: '80% 0px' },
  )
  for (const pageElement of elements) observer.observe(pageElement)

  return {
    elements,
    retryFailed,
    updateResolution() {
      for (const pageElement of [...activePages.keys()]) void loadPage(pageElement)
    },
    close() {
      observer.disconnect()
      for (const pageElement of [...activePages.keys()]) unloadPage(pageElement)
      scroller.style.removeProperty('--aspect-ratio')
    },
  }
}
