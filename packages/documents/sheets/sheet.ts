export type SheetCell = {
  /** In A1 notation. */
  name: string
  /** From 0. */
  column: number
  /** As displayed, and never empty. */
  text: string
  /** The last column of a cell that is merged across columns. */
  lastColumn?: number
}

/** The non-empty cells of a non-empty row, from left to right. */
export type SheetRow = SheetCell[]

/** A CSV file's sheet has no `name`. */
export type Sheet = { name?: string; rows: SheetRow[] }

/** Whether `text` is a number, an amount or a date. A bare year isn't, since it often heads a column. */
export function isFigure(text: string): boolean {
  return /\d/.test(text) && !/\p{L}/u.test(text) && !/^(19|20)\d\d$/.test(text)
}

/** `row` and `column` count from 0. Hucre's own function would load its XLSX modules for every text file. */
export function formatCellName(row: number, column: number): string {
  let letters = ''
  for (let rest = column + 1; rest > 0; rest = Math.floor((rest - 1) / 26))
    letters = String.fromCharCode(65 + ((rest - 1) % 26)) + letters
  return `${letters}${row + 1}`
}
