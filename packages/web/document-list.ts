import { type DocumentEntry, formatStatus, isReady } from './document-entry.ts'
import { createButton, createElement, createIconButton, getElement } from './dom.ts'
import { isPasswordError } from './errors.ts'

type Actions = { open(entry: DocumentEntry): void; remove(entry: DocumentEntry): void }
type Row = { item: HTMLElement; link: HTMLElement; status: HTMLElement; progressBar: HTMLProgressElement }

const MIN_ENTRIES_FOR_FILTER = 9

/** Returns the render function. Rows are updated in place, so that a progress update never moves the focus. */
export function createDocumentList(
  entries: readonly DocumentEntry[],
  actions: Actions,
): (activeEntry?: DocumentEntry) => void {
  const list = getElement('documents')
  const filter = getElement<HTMLInputElement>('filter')
  const rows = new Map<DocumentEntry, Row>()

  function createRow(entry: DocumentEntry): Row {
    const status = createElement('span', { className: 'status' })
    const progressBar = createElement('progress', { ariaHidden: 'true' })
    const name = createElement('span', { className: 'name', title: entry.name }, entry.name)
    const link = createButton('document', () => actions.open(entry), name, status, progressBar)
    const remove = createIconButton('trash', `Delete ${entry.name}`, () => actions.remove(entry))
    return { item: createElement('li', {}, link, remove), link, status, progressBar }
  }

  function applyFilter(): void {
    const query = filter.hidden ? '' : filter.value.trim().toLowerCase()
    for (const [{ name }, { item }] of rows) item.hidden = !name.toLowerCase().includes(query)
  }
  filter.oninput = applyFilter

  return (activeEntry) => {
    const remaining = new Set(entries)
    for (const [entry, { item }] of rows) {
      if (remaining.has(entry)) continue
      item.remove()
      rows.delete(entry)
    }
    for (const [index, entry] of entries.entries()) {
      const row = rows.get(entry) ?? createRow(entry)
      rows.set(entry, row)
      if (list.children[index] !== row.item) list.insertBefore(row.item, list.children[index] ?? null)
      row.link.ariaCurrent = entry === activeEntry ? 'true' : null
      row.status.textContent = formatStatus(entry)
      row.status.classList.toggle('error', Boolean(entry.error) && !isPasswordError(entry.error))
      showProgress(row.progressBar, entry)
    }
    filter.hidden = entries.length < MIN_ENTRIES_FOR_FILTER
    applyFilter()
  }
}

export function showProgress(progressBar: HTMLProgressElement, entry: DocumentEntry): void {
  const { done = 0, total = 0 } = entry.info?.progress ?? {}
  progressBar.hidden = isReady(entry) || Boolean(entry.error)
  if (done > 0 && total > 0) progressBar.value = done / total
}
