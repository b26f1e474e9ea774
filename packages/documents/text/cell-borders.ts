import type { Frame } from '../extracted-page.ts'

/** The horizontal extent of a table cell in one row. `continues` if it is merged with the row above. */
export type CellBorder = { left: number; right: number; continues: boolean }

/** The borders that table markup implies on one page. They aren't drawn. `vertical` is keyed by x. */
export type PageBorders = { horizontal: Frame[]; vertical: Map<number, Frame[]> }

/** Adds the borders beside one line of a table row to `page`, and those above it if `startsRow`. */
export function addBorders(
  page: { borders?: PageBorders },
  cells: readonly CellBorder[],
  { top, bottom }: Pick<Frame, 'top' | 'bottom'>,
  startsRow: boolean,
): void {
  page.borders ??= { horizontal: [], vertical: new Map() }
  const { horizontal, vertical } = page.borders
  for (const { left, right, continues } of cells) {
    if (startsRow && !continues) horizontal.push({ left, right, top, bottom: top })
    for (const x of [left, right]) {
      const frames = vertical.getOrInsert(x, [])
      const last = frames.at(-1)
      // The tolerance covers rounding errors.
      if (last && top <= last.bottom + 0.01) last.bottom = bottom
      else frames.push({ left: x, right: x, top, bottom })
    }
  }
}

export function listBorders({ horizontal, vertical }: PageBorders): Frame[] {
  return [horizontal, ...vertical.values()].flat()
}
