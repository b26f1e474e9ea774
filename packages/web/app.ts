import { ALL_DOCUMENTS, ALL_DOCUMENTS_HASH } from './all-documents.ts'
import { createConversation } from './conversation.ts'
import { showDialog } from './dialogs.ts'
import { type DocumentEntry, isReady, needsPassword } from './document-entry.ts'
import { createDocumentList } from './document-list.ts'
import { createDocumentStore } from './document-store.ts'
import { createButton, createElement, getElement, preserveFocus, showErrorToast } from './dom.ts'
import { getErrorMessage, hasErrorCode, isRetryable } from './errors.ts'
import { onFilesSelected } from './file-selection.ts'
import { createGrid, GRID, GRID_HASH } from './grid/grid.ts'
import { promptPassword } from './password-prompt.ts'
import { fetchSample } from './sample.ts'
import { createStateCard } from './state-card.ts'
import { createViewer, type Viewer } from './viewer.ts'

const VIEWS = ['welcome', 'notice', 'workspace'] as const

let activeEntry: DocumentEntry | undefined
/** While `activeEntry` is `ALL_DOCUMENTS` or `GRID`, the document in the viewer. */
let citedEntry: DocumentEntry | undefined
let revealCount = 0
let isListLoaded = false

const viewer = createViewer()
const conversation = createConversation(viewer, revealInDocument)
const documents = createDocumentStore({
  onChange(entry) {
    renderList()
    if (citedEntry?.controller.signal.aborted) showCitedDocument()
    if (entry && (entry === activeEntry || entry === citedEntry)) renderDocument()
    grid.update(entry)
  },
  onMerge(duplicate, existing) {
    conversation.merge(duplicate, existing)
    if (duplicate === activeEntry) openDocument(existing)
  },
})
const renderRows = createDocumentList(documents.entries, { open: navigateToDocument, remove: removeDocument })
const grid = createGrid(documents.entries, {
  reveal: viewer.reveal,
  open: showCitedDocument,
})

function renderList(): void {
  renderRows(activeEntry)
  getElement('all-documents').hidden = documents.entries.length < 2 && activeEntry !== ALL_DOCUMENTS
  getElement('all-documents').ariaCurrent = activeEntry === ALL_DOCUMENTS ? 'true' : null
  getElement('open-grid').ariaCurrent = activeEntry === GRID ? 'true' : null
  getElement('no-documents').hidden = !isListLoaded || documents.entries.length > 0
}

function showView(view: (typeof VIEWS)[number]): void {
  for (const id of VIEWS) getElement(id).hidden = id !== view
}

/** Opens a document, and adds a history entry. */
function navigateToDocument(entry?: DocumentEntry): void {
  if (entry !== activeEntry) history.pushState(null, '')
  openDocument(entry)
}

function openDocument(entry?: DocumentEntry): void {
  activeEntry = entry
  citedEntry = undefined
  showView(entry ? 'workspace' : 'welcome')
  getElement('title').textContent = entry?.name ?? ''
  document.title = entry ? `${entry.name} · pinpage` : 'pinpage'
  if (getElement('sidebar').matches(':popover-open')) getElement('sidebar').hidePopover()
  renderList()
  getElement('conversation').hidden = entry === GRID
  grid.setVisible(entry === GRID)
  renderDocument()
  conversation.open(entry === GRID ? undefined : entry)
  if (entry && needsPassword(entry)) void promptPassword(entry)
}

/** An empty `id`, from an answer that no document fits, closes the viewer. */
async function revealInDocument(id: string, ...args: Parameters<Viewer['reveal']>): Promise<void> {
  const revealNumber = ++revealCount
  try {
    const entry = id ? (documents.entries.find((it) => it.id === id) ?? (await documents.fetchEntry(id))) : undefined
    await entry?.settled
    if (activeEntry !== ALL_DOCUMENTS || revealNumber !== revealCount) return
    showCitedDocument(entry)
    viewer.reveal(...args)
  } catch (error) {
    showErrorToast(error)
  }
}

function showCitedDocument(entry?: DocumentEntry): void {
  citedEntry = entry
  getElement('title').textContent = [activeEntry?.name, entry?.name].filter(Boolean).join(' · ')
  renderDocument()
}

function renderDocument(): void {
  const isAcross = activeEntry === ALL_DOCUMENTS
  const entry = isAcross || activeEntry === GRID ? citedEntry : activeEntry
  const isViewable = entry !== undefined && isReady(entry) && !needsPassword(entry)
  const hash = isAcross ? ALL_DOCUMENTS_HASH : activeEntry === GRID ? GRID_HASH : entry?.info ? `#${entry.info.id}` : ''
  if (location.hash !== hash) history.replaceState(null, '', hash || location.pathname)
  const state = getElement('state')
  preserveFocus(getElement(isViewable ? 'scroller' : 'state'), () => {
    viewer.open(isViewable ? entry : undefined)
    state.hidden = isViewable
    state.replaceChildren(...(entry && !isViewable ? createStateCard(entry, () => removeDocument(entry)) : []))
    if (isAcross && !entry)
      state.append(createElement('p', { className: 'muted' }, 'The document with the answer opens here.'))
  })
}

async function removeDocument(entry: DocumentEntry): Promise<void> {
  const text = `${entry.name} and all data derived from it will be deleted from the server.`
  try {
    // A rejected upload has nothing on the server to delete.
    if (entry.error && !entry.info) documents.discard(entry)
    else if (await showDialog({ title: 'Delete this document?', text, action: 'Delete', danger: true })) {
      await documents.remove(entry.replacement ?? entry)
    } else return
    if (activeEntry?.controller.signal.aborted) openDocument()
    // The focused button has been removed.
    if (document.activeElement === document.body) focusMainControl()
  } catch (error) {
    showErrorToast(error)
  }
}

function focusMainControl(): void {
  const controls = ['enter-key', 'grid-columns', 'scroller', 'state', 'notice', 'sample'].map((id) => getElement(id))
  controls.find((control) => control.checkVisibility())?.focus()
}

function addFiles(files: File[]): void {
  const [first] = files.map(documents.add)
  if (first) navigateToDocument(activeEntry === GRID ? GRID : first)
}

async function openFromUrl(): Promise<void> {
  const { hash } = location
  if (hash === ALL_DOCUMENTS_HASH) return openDocument(ALL_DOCUMENTS)
  if (hash === GRID_HASH) return openDocument(GRID)
  const id = /^#([0-9a-f]{64})$/.exec(hash)?.[1]
  const listed = id ? documents.entries.find((entry) => entry.id === id) : undefined
  openDocument(listed)
  if (!id || listed) return
  history.replaceState(null, '', hash)
  showNotice(createElement('p', { className: 'muted' }, 'Opening the document…'))
  const isCurrent = (): boolean => location.hash === hash && !activeEntry
  try {
    const entry = await documents.fetchEntry(id)
    if (isCurrent()) openDocument(entry)
  } catch (error) {
    if (isCurrent()) showOpenError(error)
  }
}

function showOpenError(error: unknown): void {
  const message = hasErrorCode(error, 'not_found')
    ? 'It has been deleted, or it belongs to another account.'
    : getErrorMessage(error)
  showNotice(
    createElement('h2', {}, "This document couldn't be opened"),
    createElement('p', { className: 'muted', role: 'alert' }, message),
    isRetryable(error)
      ? createButton('button primary', openFromUrl, 'Try again')
      : createButton('button', () => preserveFocus(getElement('sample'), openDocument), 'Go to the start page'),
  )
}

function showNotice(...children: HTMLElement[]): void {
  showView('notice')
  getElement('notice').replaceChildren(...children)
  if (document.activeElement === document.body) getElement('notice').focus()
}

async function loadMore(): Promise<void> {
  const button = getElement('more-documents')
  let hasMore: boolean
  try {
    hasMore = await documents.loadMore()
    isListLoaded = true
    button.textContent = 'Show more'
  } catch (error) {
    hasMore = isRetryable(error)
    button.textContent = 'Try again'
    showErrorToast(error)
  }
  renderList()
  preserveFocus(getElement('documents'), () => (button.hidden = !hasMore))
}

onFilesSelected(addFiles)
getElement('sample').onclick = () => fetchSample().then((file) => addFiles([file]), showErrorToast)
getElement('skip').onclick = () =>
  activeEntry && activeEntry !== GRID ? getElement('question').focus() : focusMainControl()
getElement('all-documents').onclick = () => navigateToDocument(ALL_DOCUMENTS)
getElement('open-grid').onclick = () => {
  navigateToDocument(GRID)
  focusMainControl()
}
getElement('more-documents').onclick = loadMore
addEventListener('popstate', openFromUrl)

await Promise.all([openFromUrl(), loadMore()])
