import { type DocumentEntry, formatStatus, needsPassword } from '../document-entry.ts'
import { createElement, createIconButton, getElement } from '../dom.ts'
import { renderCellButton } from './cell-button.ts'
import type { Cell } from './cells.ts'
import type { Column } from './columns.ts'
import { addKeyboardNavigation, createGridButton, ensureTabStop } from './keyboard-navigation.ts'
import { isReadable } from './outcome-loader.ts'

/** Without `columnIndex`, it is the row's header. */
export type Position = { entry: DocumentEntry; columnIndex?: number }

export type GridTable = {
  /** Also removes every row. */
  setColumns(columns: readonly Column[]): void
  /** Adds and removes rows. A new row is blank until `renderRow`. */
  setRows(entries: readonly DocumentEntry[]): void
  renderRow(entry: DocumentEntry, cells: readonly Cell[]): void
  getButton(position: Position): HTMLElement | undefined
}

type Actions = { select(position: Position): void; removeQuestion(question: string): void }
type Row = { element: HTMLElement; header: HTMLElement; status: HTMLElement; buttons: HTMLElement[] }

export function createGridTable(actions: Actions): GridTable {
  const table = getElement<HTMLTableElement>('grid-table')
  const [head, body] = [table.createTHead(), table.createTBody()]
  const rows = new Map<DocumentEntry, Row>()
  let columnCount = 0
  addKeyboardNavigation(table)

  function createHeader({ label, query }: Column): HTMLElement {
    const remove =
      'question' in query &&
      createIconButton('close', `Remove the column ${label}`, () => actions.removeQuestion(query.question))
    return createElement(
      'th',
      { scope: 'col', ariaLabel: label },
      createElement('div', {}, createElement('span', {}, label), remove),
    )
  }

  function createRow(entry: DocumentEntry): Row {
    const status = createElement('span', { className: 'row-status' })
    const header = createGridButton('row-header', () => actions.select({ entry }))
    header.append(createElement('span', { className: 'name', title: entry.name }, entry.name), status)
    const buttons = Array.from({ length: columnCount }, (_, columnIndex) =>
      createGridButton('cell', () => actions.select({ entry, columnIndex })),
    )
    const cells = buttons.map((button) => createElement('td', {}, button))
    const element = createElement('tr', {}, createElement('th', { scope: 'row' }, header), ...cells)
    return { element, header, status, buttons }
  }

  return {
    setColumns(columns) {
      columnCount = columns.length
      rows.clear()
      body.replaceChildren()
      head.replaceChildren(
        createElement(
          'tr',
          {},
          createElement('th', { scope: 'col' }, createElement('div', {}, 'Document')),
          ...columns.map(createHeader),
        ),
      )
    },
    setRows(entries) {
      for (const entry of new Set(rows.keys()).difference(new Set(entries))) {
        rows.get(entry)!.element.remove()
        rows.delete(entry)
      }
      for (const [index, entry] of entries.entries()) {
        if (rows.has(entry)) continue
        rows.set(entry, createRow(entry))
        body.insertBefore(rows.get(entry)!.element, body.children[index] ?? null)
      }
      ensureTabStop(table)
    },
    renderRow(entry, cells) {
      const { status, buttons } = rows.get(entry)!
      status.textContent = isReadable(entry) ? '' : formatRowStatus(entry)
      for (const [index, cell] of cells.entries()) renderCellButton(buttons[index]!, cell)
    },
    getButton: ({ entry, columnIndex }) =>
      columnIndex === undefined ? rows.get(entry)?.header : rows.get(entry)?.buttons[columnIndex],
  }
}

/** Why a document's cells are empty. */
export function formatRowStatus(entry: DocumentEntry): string {
  return needsPassword(entry) ? 'Needs its password' : isReadable(entry) ? 'Not read yet' : formatStatus(entry)
}
