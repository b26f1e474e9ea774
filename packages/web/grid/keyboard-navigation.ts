import { clamp } from 'es-toolkit'
import { createButton } from '../dom.ts'

/** The ARIA grid pattern: the body of `table` is one tab stop, and the arrows, Home and End move among its buttons. */
export function addKeyboardNavigation(table: HTMLTableElement): void {
  table.role = 'grid'
  table.addEventListener('focusin', ({ target }) => {
    if (!(target instanceof HTMLButtonElement) || !target.closest('tbody')) return
    for (const button of table.querySelectorAll<HTMLElement>('tbody [tabindex="0"]')) button.tabIndex = -1
    target.tabIndex = 0
  })
  table.addEventListener('keydown', (event) => {
    const cell = (event.target as Element).closest<HTMLTableCellElement>('tbody :is(td, th)')
    if (!cell || event.altKey || event.metaKey) return
    const { rows } = table.tBodies[0]!
    const [row, column] = [(cell.parentElement as HTMLTableRowElement).sectionRowIndex, cell.cellIndex]
    const targets: Record<string, [number, number]> = {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      Home: [event.ctrlKey ? 0 : row, 0],
      End: [event.ctrlKey ? Infinity : row, Infinity],
    }
    const target = targets[event.key]
    if (!target) return
    event.preventDefault()
    const { cells } = rows[clamp(target[0], 0, rows.length - 1)]!
    const button = cells[clamp(target[1], 0, cells.length - 1)]!.querySelector('button')!
    button.focus({ preventScroll: true })
    button.scrollIntoView({ block: 'nearest', inline: 'nearest' })
  })
}

/** Makes the first button the tab stop, if the previous one was removed. */
export function ensureTabStop(table: HTMLTableElement): void {
  if (!table.querySelector('tbody [tabindex="0"]')) table.querySelector('tbody button')?.setAttribute('tabindex', '0')
}

export function createGridButton(className: string, onclick: () => void): HTMLButtonElement {
  return Object.assign(createButton(className, onclick), { tabIndex: -1 })
}
