import { memoize, sumBy } from 'es-toolkit'
import { StandardFontEmbedder, StandardFonts } from 'pdf-lib'
import type { Random } from '../datasets/random.ts'

// Lengths are in points, from the page's top left.
export type Text = { text: string; x: number; y: number; size: number; font: StandardFonts }
export type Shape = { x: number; y: number; width: number; height: number; shaded?: boolean }
export type SheetPage = { texts: Text[]; shapes: Shape[] }

/** Pages being filled from the top. `left` and `width` are those of the column in use, and `y` is the next free line. */
export type Sheet = {
  pages: SheetPage[]
  paper: [width: number, height: number]
  margin: number
  left: number
  width: number
  y: number
  size: number
  leading: number
  fonts: [regular: StandardFonts, bold: StandardFonts]
}

/** `baselineOffset` shifts the text down, or up if negative, in multiples of its font size. */
export type Run = { text: string; bold?: boolean; scale?: number; isTypewritten?: boolean; baselineOffset?: number }
export type Align = 'left' | 'center' | 'right'
/** Runs stacked vertically, each wrapped to the cell's width. */
export type Cell = { x: number; width: number; align?: Align; runs: Run[] }

const FONTS: Sheet['fonts'][] = [
  [StandardFonts.Helvetica, StandardFonts.HelveticaBold],
  [StandardFonts.Helvetica, StandardFonts.HelveticaBold],
  [StandardFonts.TimesRoman, StandardFonts.TimesRomanBold],
  [StandardFonts.TimesRoman, StandardFonts.TimesRomanBold],
  [StandardFonts.Courier, StandardFonts.CourierBold],
]
const INDENTS = { left: 0, center: 0.5, right: 1 }

export function createSheet(random: Random, narrow: boolean): Sheet {
  const full: Sheet['paper'] = random.bernoulli(0.6) ? [612, 792] : [595, 842]
  const paper: Sheet['paper'] = narrow ? [random.integer(260, 320), 680] : full
  const margin = narrow ? 20 : random.integer(40, 68)
  const fonts = random.pick(FONTS)
  const size = random.integer(17, 21) / 2 + (fonts[0] === StandardFonts.TimesRoman ? 1 : 0)
  const leading = 1.2 + random.next() * 0.25
  const pages = [{ texts: [], shapes: [] }]
  return { pages, paper, margin, left: margin, width: paper[0] - 2 * margin, y: margin, size, leading, fonts }
}

// pdf-lib measures with kerning but draws without, so characters are measured one at a time.
const getCharacterMeasurer = memoize((font: StandardFonts) => {
  const embedder = StandardFontEmbedder.for(font as never)
  return memoize((character: string) => embedder.widthOfTextAtSize(character, 1))
})

export function measureText({ text, font, size }: Omit<Text, 'x' | 'y'>): number {
  return sumBy([...text], (character) => getCharacterMeasurer(font)(character)) * size
}

export function measureRun(sheet: Sheet, run: Run): number {
  return measureText(applyStyle(sheet, run))
}

export function addPage(sheet: Sheet): void {
  sheet.pages.push({ texts: [], shapes: [] })
  sheet.y = sheet.margin
}

export function skipLines(sheet: Sheet, lines: number): void {
  sheet.y += lines * sheet.size * sheet.leading
}

/** Starts a new page unless `height` points remain. */
export function reserveHeight(sheet: Sheet, height: number): void {
  if (sheet.y + height > sheet.paper[1] - sheet.margin) addPage(sheet)
}

/** Lays out cells side by side, all on one page, and moves below the tallest. Returns the row's top. */
export function writeRow(sheet: Sheet, cells: Cell[], padding = 0): number {
  const texts = cells.flatMap((cell) => layOutCell(sheet, cell))
  const height = Math.max(sheet.size, ...texts.map(({ y, size }) => y + size * (sheet.leading - 1))) + 2 * padding
  reserveHeight(sheet, height)
  const top = sheet.y
  sheet.pages.at(-1)!.texts.push(...texts.map((text) => ({ ...text, y: top + padding + text.y })))
  sheet.y += height
  return top
}

export function writeRuns(sheet: Sheet, runs: Run[], align?: Align): void {
  writeRow(sheet, [{ x: sheet.left, width: sheet.width, align, runs }])
}

export function addShape(sheet: Sheet, shape: Shape): void {
  sheet.pages.at(-1)!.shapes.push(shape)
}

export function drawRule(sheet: Sheet): void {
  addShape(sheet, { x: sheet.left, y: sheet.y + 2, width: sheet.width, height: 0 })
  sheet.y += 5
}

/** Draws in a part of the column, given as fractions of its width. */
export function drawInColumn(sheet: Sheet, from: number, to: number, draw: () => void): void {
  const { left, width } = sheet
  Object.assign(sheet, { left: left + from * width, width: (to - from) * width })
  draw()
  Object.assign(sheet, { left, width })
}

/** Two columns from the same height. They must fit on the page. */
export function drawSideBySide(sheet: Sheet, drawLeft: () => void, drawRight: () => void): void {
  const top = sheet.y
  drawInColumn(sheet, 0, 0.46, drawLeft)
  const bottom = sheet.y
  sheet.y = top
  drawInColumn(sheet, 0.52, 1, drawRight)
  sheet.y = Math.max(sheet.y, bottom)
}

export function getPageText({ texts }: SheetPage): string {
  return texts.map(({ text }) => text).join(' ')
}

function applyStyle(sheet: Sheet, { text, bold, scale = 1, isTypewritten }: Run): Omit<Text, 'x' | 'y'> {
  return { text, size: sheet.size * scale, font: isTypewritten ? StandardFonts.Courier : sheet.fonts[bold ? 1 : 0] }
}

/** Each line's `y` is its baseline, from the cell's top. */
function layOutCell(sheet: Sheet, { x, width, align = 'left', runs }: Cell): Text[] {
  let top = 0
  return runs.flatMap((run) => {
    const style = applyStyle(sheet, run)
    // A check box stays with the word after it.
    const words = run.text.split(/(?<![[\]]) /).filter(Boolean)
    // A word is never broken: the font shrinks until the longest fits.
    style.size *= Math.min(1, ...words.map((text) => width / measureText({ ...style, text })))
    const lines = wrapWords(words, (text) => measureText({ ...style, text }) <= width)
    return lines.map((text) => {
      const y = top + style.size * (1 + (run.baselineOffset ?? 0))
      top += style.size * sheet.leading
      return { ...style, text, y, x: x + INDENTS[align] * (width - measureText({ ...style, text })) }
    })
  })
}

function wrapWords(words: string[], fits: (line: string) => boolean): string[] {
  const lines: string[] = []
  for (const word of words) {
    if (lines.length && fits(`${lines.at(-1)} ${word}`)) lines[lines.length - 1] += ` ${word}`
    else lines.push(word)
  }
  return lines
}
