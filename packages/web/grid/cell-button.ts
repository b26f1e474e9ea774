import { type Cell, flattenCell, formatValue } from './cells.ts'

/** A table needs review if any of its cells does. */
export function getDisplayState(cell: Cell): Cell['state'] {
  return flattenCell(cell).some(({ state }) => state === 'doubtful') ? 'doubtful' : cell.state
}

export function formatCellText({ state, value, rows }: Cell): string {
  if (state === 'pending') return '…'
  if (state === 'failed') return 'Failed'
  return rows ? `${rows.length} ${rows.length === 1 ? 'row' : 'rows'}` : formatValue(value) || '—'
}

/** Updates `button` in place, so that it keeps the focus. */
export function renderCellButton(button: HTMLElement, cell: Cell): void {
  const [state, text] = [getDisplayState(cell), formatCellText(cell)]
  const labels = {
    pending: 'Not read yet',
    failed: text,
    confident: text,
    doubtful: `${text}, needs review`,
    reviewed: `${text}, reviewed`,
  }
  button.dataset.state = state
  button.textContent = text
  button.ariaLabel = labels[state]
}
