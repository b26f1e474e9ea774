import { getErrorMessage } from './errors.ts'

type Child = Node | string | false | undefined
type Tags = HTMLElementTagNameMap

const TOAST_MS = 8000
// Safari reads the URL only after the user allows the download.
const DOWNLOAD_URL_LIFETIME_MS = 60_000

/** String children become text nodes, and are never parsed as HTML. */
export function createElement<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Omit<Tags[Tag], 'innerHTML' | 'outerHTML'>> = {},
  ...children: Child[]
): Tags[Tag] {
  const node = Object.assign(document.createElement(tag), properties)
  node.append(...children.filter((child): child is Node | string => Boolean(child)))
  return node
}

export function getElement<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind
}

export function createButton(className: string, onclick: () => unknown, ...children: Child[]): HTMLButtonElement {
  return createElement('button', { type: 'button', className, onclick: () => void onclick() }, ...children)
}

export function createIconButton(name: string, label: string, onclick: () => unknown): HTMLButtonElement {
  return Object.assign(createButton('icon-button', onclick, createIcon(name)), { ariaLabel: label, title: label })
}

export function createIcon(name: string): SVGElement {
  const [svg, use] = ['svg', 'use'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag))
  svg!.ariaHidden = 'true'
  use!.setAttribute('href', `#i-${name}`)
  svg!.append(use!)
  return svg!
}

/** Runs `update`, and focuses `fallback` if the focused element was removed or hidden. */
export function preserveFocus(fallback: HTMLElement, update: () => unknown): void {
  const focused = document.activeElement
  update()
  if (focused && !focused.checkVisibility()) fallback.focus({ preventScroll: true })
}

export function downloadText(fileName: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }))
  createElement('a', { href, download: fileName }).click()
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_URL_LIFETIME_MS)
}

export function showErrorToast(error: unknown): void {
  const toast = createElement('p', {}, getErrorMessage(error))
  getElement('toasts').append(toast)
  setTimeout(() => toast.remove(), TOAST_MS)
}
