import { countBy, isEqual, uniq } from 'es-toolkit'
import { config as configureZod } from 'zod'
import { createVirtualEntry, type DocumentEntry } from '../document-entry.ts'
import { downloadText, getElement, preserveFocus, showErrorToast } from '../dom.ts'
import type { Viewer } from '../viewer.ts'
import { getDisplayState } from './cell-button.ts'
import { type Cell, createCell } from './cells.ts'
import { createColumnControls } from './column-controls.ts'
import { type ColumnSet, createColumnSet, type GridSettings } from './columns.ts'
import { formatGridCsv, formatLabels } from './exports.ts'
import { createInspector } from './inspector.ts'
import { createOutcomeLoader, isReadable } from './outcome-loader.ts'
import { loadCorrections, loadSettings, saveCorrection } from './storage.ts'
import { createGridTable, formatRowStatus, type Position } from './table.ts'

export const GRID_HASH = '#grid'
export const GRID = createVirtualEntry('Grid')

export type Grid = {
  /** Requests are sent only while the grid is visible. */
  setVisible(isVisible: boolean): void
  /** Call after `entry` has changed or, without it, after the list has. */
  update(entry?: DocumentEntry): void
}

type DocumentViewer = { open(entry?: DocumentEntry): void; reveal: Viewer['reveal'] }
type Row = { cells: Cell[]; stateCounts: Partial<Record<Cell['state'], number>> }

// The content security policy forbids the `new Function` with which Zod compiles its parsers.
configureZod({ jitless: true })

export function createGrid(entries: readonly DocumentEntry[], viewer: DocumentViewer): Grid {
  const section = getElement('grid')
  const rows = new WeakMap<DocumentEntry, Row>()
  let settings: GridSettings | undefined
  let columnSet: ColumnSet
  let selection: Position | undefined
  let isPaused = false

  const loader = createOutcomeLoader(update)
  const controls = createColumnControls(update)
  const table = createGridTable({ select: selectPosition, removeQuestion: controls.removeQuestion })
  const inspector = createInspector({
    reveal: viewer.reveal,
    close: closeInspector,
    save(cellKey, correction) {
      saveCorrection(selection!.entry, cellKey, correction)
      update(selection!.entry)
    },
  })

  function update(changedEntry?: DocumentEntry): void {
    if (section.hidden || changedEntry?.controller.signal.aborted) return
    if (!changedEntry) applySettings(loadSettings())
    if (selection?.entry.controller.signal.aborted) closeInspector()
    preserveFocus(getElement('grid-columns'), () => table.setRows(entries))
    for (const entry of entries) if (!changedEntry || entry === changedEntry || !rows.has(entry)) updateRow(entry)
    renderSummary()
  }

  function applySettings(next: GridSettings): void {
    controls.render(next)
    if (isEqual(next, settings)) return
    settings = next
    columnSet = createColumnSet(next)
    loader.abort()
    if (selection) setSelection(undefined)
    table.setColumns(columnSet.columns)
  }

  function updateRow(entry: DocumentEntry): void {
    const { columns } = columnSet
    const corrections = loadCorrections(entry)
    const cells = columns.map((column) => createCell(column, loader.getOutcome(entry, column.query), corrections))
    rows.set(entry, { cells, stateCounts: countBy(cells, getDisplayState) })
    table.renderRow(entry, cells)
    if (selection?.entry === entry && selection.columnIndex !== undefined)
      inspector.update(cells[selection.columnIndex]!)
    if (!isPaused) loader.enqueue(entry, uniq(columns.map(({ query }) => query)))
  }

  function renderSummary(): void {
    const countCells = (state: Cell['state'], subset = entries): number =>
      subset.reduce((count, entry) => count + (rows.get(entry)!.stateCounts[state] ?? 0), 0)
    const [pendingCount, failedCount] = [countCells('pending', entries.filter(isReadable)), countCells('failed')]
    const parts = [
      pendingCount > 0 && `${pendingCount} to read`,
      failedCount > 0 && `${failedCount} failed`,
      `${countCells('doubtful')} to review`,
      `${countCells('reviewed')} reviewed`,
    ]
    const hint =
      entries.length === 0
        ? 'Add documents to fill the grid.'
        : columnSet.columns.length === 0 && 'Add a question, or select a schema.'
    getElement('grid-summary').textContent = hint || parts.filter(Boolean).join(' · ')
    getElement('grid-pause').textContent = isPaused ? 'Resume' : 'Pause'
    preserveFocus(getElement('grid-csv'), () => {
      getElement('grid-pause').hidden = pendingCount === 0 && !isPaused
      getElement('grid-retry').hidden = failedCount === 0
    })
  }

  function setSelection(position: Position | undefined): void {
    if (selection) table.getButton(selection)?.removeAttribute('aria-current')
    selection = position
    if (position) table.getButton(position)?.setAttribute('aria-current', 'true')
    getElement('inspector').hidden = !position
    if (!section.hidden) viewer.open(position?.entry)
  }

  function selectPosition(position: Position): void {
    const { entry, columnIndex } = position
    setSelection(position)
    table.getButton(position)?.scrollIntoView({ block: 'nearest', inline: 'nearest' })
    inspector.open(entry, columnIndex === undefined ? undefined : rows.get(entry)!.cells[columnIndex])
  }

  function closeInspector(): void {
    const button = selection && table.getButton(selection)
    setSelection(undefined)
    button?.focus()
  }

  getElement('grid-pause').onclick = () => {
    isPaused = !isPaused
    loader.abort()
    update()
  }
  getElement('grid-retry').onclick = () => {
    for (const entry of entries) loader.clearErrors(entry)
    isPaused = false
    loader.abort()
    update()
  }
  getElement('grid-csv').onclick = () => {
    // A batch of the list that is still loading has no rows yet.
    update()
    const exported = entries.map((entry) => ({
      name: entry.name,
      cells: rows.get(entry)!.cells,
      status: entry.error?.message ?? formatRowStatus(entry),
    }))
    downloadText('pinpage-grid.csv', 'text/csv', formatGridCsv(columnSet.root, exported))
  }
  getElement('grid-labels').onclick = () => {
    const labels = formatLabels(
      entries.flatMap((entry) =>
        entry.id ? [{ id: entry.id, name: entry.name, corrections: loadCorrections(entry) }] : [],
      ),
    )
    if (labels) downloadText('pinpage-labels.jsonl', 'application/jsonl', labels)
    else showErrorToast('There are no labels yet. Select a cell, and save its correct value.')
  }
  // Another tab has changed the settings or a correction.
  addEventListener('storage', () => update())

  return {
    update,
    setVisible(isVisible) {
      section.hidden = !isVisible
      if (selection) setSelection(undefined)
      if (!isVisible) loader.abort()
      update()
    },
  }
}
