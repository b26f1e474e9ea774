import { formatCitationLabel } from '../../api/client/index.ts'
import { createAnswerCard, formatConfidence } from '../answer-card.ts'
import type { DocumentEntry } from '../document-entry.ts'
import { createElement, getElement, preserveFocus } from '../dom.ts'
import { getErrorMessage } from '../errors.ts'
import type { Viewer } from '../viewer.ts'
import { renderCellButton } from './cell-button.ts'
import { type Cell, type Correction, flattenCell, formatValue } from './cells.ts'
import { createCorrection } from './create-correction.ts'
import { addKeyboardNavigation, createGridButton, ensureTabStop } from './keyboard-navigation.ts'

export type Inspector = {
  /** Without `cell`, only the document is shown. */
  open(entry: DocumentEntry, cell?: Cell): void
  /** Shows the new state of the open cell. */
  update(cell: Cell): void
}

type Actions = {
  reveal: Viewer['reveal']
  /** An undefined `correction` reverts the cell. */
  save(cellKey: string, correction: Correction | undefined): void
  close(): void
}

/** The panel under the viewer, with one cell's evidence and its correction form. */
export function createInspector({ reveal, save, close }: Actions): Inspector {
  const panel = getElement('inspector')
  const input = getElement<HTMLInputElement>('correction-text')
  const rowButtons = new Map<string, HTMLElement>()
  let gridCell: Cell | undefined
  /** Set while a cell of `gridCell.rows` is selected. */
  let rowCellKey: string | undefined
  let isLocked = false
  let isEdited = false

  const getCell = (): Cell => flattenCell(gridCell!).find(({ key }) => key === rowCellKey) ?? gridCell!

  function selectCell(key?: string): void {
    rowCellKey = key
    isEdited = false
    renderCell()
    renderEvidence()
    const control = getElement(getCell().rows ? 'inspector-rows' : 'correction').querySelector<HTMLElement>(
      'input, [tabindex="0"]',
    )
    // On a phone, focus on the input would open the on-screen keyboard over the document.
    const target = control?.checkVisibility() && matchMedia('(pointer: fine)').matches ? control : panel
    target.focus()
    if (target === input) input.select()
  }

  function renderCell(): void {
    const cell = getCell()
    const isTable = cell.property.type === 'table'
    for (const rowCell of gridCell!.rows?.flat() ?? []) {
      const button = rowButtons.get(rowCell.key)!
      renderCellButton(button, rowCell)
      button.ariaCurrent = rowCell === cell ? 'true' : null
    }
    if (!isEdited) input.value = formatValue(cell.value)
    preserveFocus(panel, () => {
      getElement('correction').hidden = cell.state === 'pending' || cell.state === 'failed' || (isTable && !cell.rows)
      getElement('correction-field').hidden = isTable
      getElement('correction-save').hidden = isTable && cell.state === 'reviewed'
      getElement('correction-revert').hidden = cell.state !== 'reviewed'
    })
    getElement('correction-label').textContent = rowCellKey ? `Correct value (${cell.label})` : 'Correct value'
    getElement('correction-save').textContent = isTable ? 'Confirm the row count' : 'Save'
    getElement('correction-error').textContent = ''
    getElement('correction-hint').textContent = [
      isTable ? 'Select a cell to correct it.' : 'Type it as printed, or leave it empty if the document lacks it.',
      isLocked && 'This PDF is locked, so its corrections are lost on a reload.',
    ]
      .filter(Boolean)
      .join(' ')
  }

  function renderEvidence(): void {
    preserveFocus(panel, () => getElement('inspector-evidence').replaceChildren(createEvidence(getCell(), reveal)))
    reveal(getCell().citations)
  }

  function renderRows(): void {
    const container = getElement('inspector-rows')
    const { property, rows = [], label } = gridCell ?? {}
    rowButtons.clear()
    container.replaceChildren()
    container.hidden = rows.length === 0
    if (property?.type !== 'table') return
    const headers = property.columns.map(({ phrase }) =>
      createElement('th', { scope: 'col' }, createElement('div', {}, phrase)),
    )
    const table = createElement('table', { className: 'cells', ariaLabel: label })
    table
      .createTHead()
      .insertRow()
      .append(...headers)
    const body = table.createTBody()
    for (const row of rows) {
      const element = body.insertRow()
      for (const { key } of row) {
        rowButtons.set(
          key,
          createGridButton('cell', () => selectCell(key)),
        )
        element.insertCell().append(rowButtons.get(key)!)
      }
    }
    addKeyboardNavigation(table)
    ensureTabStop(table)
    container.append(table)
  }

  /** Returns to the table's rows from one of their cells, and otherwise to the grid. */
  function leaveCell(): void {
    if (rowCellKey) {
      const button = rowButtons.get(rowCellKey)!
      selectCell()
      button.focus()
    } else close()
  }

  getElement('correction').onsubmit = (event) => {
    event.preventDefault()
    try {
      const cell = getCell()
      save(cell.key, createCorrection(cell, input.value))
      leaveCell()
    } catch (error) {
      getElement('correction-error').textContent = getErrorMessage(error)
    }
  }
  getElement('correction-revert').onclick = () => {
    isEdited = false
    save(getCell().key, undefined)
  }
  input.oninput = () => {
    isEdited = true
  }
  getElement('inspector-close').onclick = close
  getElement('workspace').addEventListener('keydown', (event) => {
    if (event.key === 'Escape' && !event.isComposing && !panel.hidden) leaveCell()
  })

  return {
    open(entry, cell) {
      gridCell = cell
      rowCellKey = undefined
      isLocked = Boolean(entry.info?.locked)
      getElement('inspector-title').textContent = cell?.label ?? entry.name
      renderRows()
      if (cell) return selectCell()
      getElement('correction').hidden = true
      getElement('inspector-evidence').replaceChildren()
      reveal([])
      panel.focus()
    },
    update(cell) {
      const hasNewOutcome = cell.outcome !== gridCell?.outcome
      gridCell = cell
      if (hasNewOutcome) preserveFocus(panel, renderRows)
      renderCell()
      if (hasNewOutcome) renderEvidence()
    },
  }
}

function createEvidence(
  { outcome, readValue, confidence = 0, citations, rows }: Cell,
  reveal: Viewer['reveal'],
): HTMLElement {
  if (!outcome) return createElement('p', { className: 'muted' }, 'Not read yet.')
  if ('error' in outcome) return createElement('p', { className: 'error' }, outcome.error.message)
  if ('answer' in outcome) return createAnswerCard(outcome.answer, reveal)
  const [citation] = rows ? [] : citations
  const summary = rows ? `Rows found: ${rows.length}` : formatValue(readValue) || 'Not found'
  const metadata = [citation && formatCitationLabel(citation), formatConfidence(confidence)].filter(Boolean).join(' · ')
  return createElement(
    'div',
    { className: 'card' },
    createElement('p', { className: 'value long' }, summary),
    citation?.text && createElement('p', { className: 'quote muted' }, citation.text),
    createElement('p', { className: 'metadata muted' }, metadata),
    ...outcome.extraction.warnings.map((warning) => createElement('p', { className: 'note' }, warning)),
  )
}
