import { clamp } from 'es-toolkit/math'
import type { Frame } from '../extracted-page.ts'
import { createRotation, getHeight, getWidth, transformFrame, transformPoint } from '../geometry.ts'
import { CHECKED, type PositionedWord, UNCHECKED } from '../positioned-word.ts'
import type { LoadedPage } from './loaded-page.ts'
import { outputPointer, pdfium, pdfiumModule, readFloatOutput, readFrameOutput, readText } from './pdfium.ts'

const SUBTYPE = { link: 2, freeText: 3, popup: 16, fileAttachment: 17, widget: 20 }
const FIELD = { checkBox: 2, radioButton: 3, comboBox: 4, listBox: 5, text: 6 }
export const HIDDEN_FLAGS = 0b100010
const FIELD_FLAG = { multiline: 1 << 12, password: 1 << 13 }
const PADDING = 2
const LEADING = 1.15
const NOTE_SIZE = 10

/** A word whose baseline is horizontal in the frame that it was laid out in. */
type UnrotatedWord = Omit<PositionedWord, 'angle'>

/**
 * The words of form fields and comments, which are not part of a page's text. They run at `angle`, like that text.
 * A comment that only shows when it is opened is laid out below the page, and points at its mark.
 */
export function readAnnotations(page: LoadedPage, angle: number): PositionedWord[] {
  const toUnrotated = createRotation(-angle)
  const pageFrame = transformFrame(toUnrotated, { left: 0, top: 0, right: page.width, bottom: page.height })
  let notesTop = pageFrame.bottom + 3 * NOTE_SIZE
  const words: UnrotatedWord[][] = []
  for (let index = 0, count = pdfium.FPDFPage_GetAnnotCount(page.handle); index < count; index++) {
    const annotation = pdfium.FPDFPage_GetAnnot(page.handle, index)
    if (!annotation) continue
    const subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    const shown = subtype !== SUBTYPE.link && subtype !== SUBTYPE.popup
    if (
      shown &&
      !(pdfium.FPDFAnnot_GetFlags(annotation) & HIDDEN_FLAGS) &&
      pdfium.FPDFAnnot_GetRect(annotation, outputPointer)
    ) {
      const anchor = transformFrame(page.toDisplay, readFrameOutput())
      const frame = transformFrame(toUnrotated, anchor)
      if (subtype === SUBTYPE.widget) words.push(readFieldWords(page.document.form, annotation, frame))
      else if (subtype === SUBTYPE.freeText)
        words.push(layOutText(readString(annotation, 'Contents'), frame, annotation))
      else {
        const note = wrapText(readString(annotation, 'Contents'), { ...pageFrame, top: notesTop }, NOTE_SIZE)
        notesTop = note.length > 0 ? note.at(-1)!.y + 3 * NOTE_SIZE : notesTop
        words.push(note.map((word) => ({ ...word, anchor })))
      }
    }
    pdfium.FPDFPage_CloseAnnot(annotation)
  }
  return words.flat().map((word) => ({ ...word, ...transformPoint(createRotation(angle), word.x, word.y), angle }))
}

export function hasFileAttachments({ handle }: LoadedPage): boolean {
  return Array.from({ length: pdfium.FPDFPage_GetAnnotCount(handle) }, (_, index) => {
    const annotation = pdfium.FPDFPage_GetAnnot(handle, index)
    const subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    pdfium.FPDFPage_CloseAnnot(annotation)
    return subtype
  }).includes(SUBTYPE.fileAttachment)
}

function readString(annotation: number, key: string): string {
  return readText((buffer, bytes) => pdfiumModule.FPDFAnnot_GetStringValue(annotation, key, buffer, bytes), 'utf16le')
}

function readFieldWords(form: number, annotation: number, frame: Frame): UnrotatedWord[] {
  const type = form && pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
  if (type === FIELD.checkBox || type === FIELD.radioButton) {
    const text = pdfium.FPDFAnnot_IsChecked(form, annotation) ? CHECKED : UNCHECKED
    return [
      centreVertically(
        { text, x: frame.left, y: 0, length: getWidth(frame), size: Math.min(getHeight(frame), 12) },
        frame,
      ),
    ]
  }
  if (type !== FIELD.text && type !== FIELD.comboBox && type !== FIELD.listBox) return []
  const flags = pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation)
  if (type === FIELD.text && flags & FIELD_FLAG.password) return []
  const value =
    getSelectedOptions(form, annotation).join(', ') ||
    readText((buffer, bytes) => pdfium.FPDFAnnot_GetFormFieldValue(form, annotation, buffer, bytes), 'utf16le')
  const size = pdfium.FPDFAnnot_GetFontSize(form, annotation, outputPointer) ? readFloatOutput(0) : 0
  if (type === FIELD.listBox || flags & FIELD_FLAG.multiline) return layOutText(value, frame, annotation, size)
  return layOutLine(value, frame, annotation, size || clamp(getHeight(frame) - 2 * PADDING, 4, 12))
}

/** A list stores a code for each option, and shows its label. */
function getSelectedOptions(form: number, annotation: number): string[] {
  return Array.from({ length: pdfium.FPDFAnnot_GetOptionCount(form, annotation) }, (_, option) => option)
    .filter((option) => pdfium.FPDFAnnot_IsOptionSelected(form, annotation, option))
    .map((option) =>
      readText((buffer, bytes) => pdfium.FPDFAnnot_GetOptionLabel(form, annotation, option, buffer, bytes), 'utf16le'),
    )
}

function centreVertically(word: UnrotatedWord, frame: Frame): UnrotatedWord {
  return { ...word, y: (frame.top + frame.bottom) / 2 + 0.3 * word.size }
}

function layOutLine(text: string, frame: Frame, annotation: number, size: number): UnrotatedWord[] {
  const words = wrapText(text.replace(/\s+/g, ' '), { ...frame, left: 0, right: Number.POSITIVE_INFINITY }, size)
  const last = words.at(-1)
  if (!last) return []
  const requiredWidth = last.x + last.length + PADDING
  const scale = Math.min(1, getWidth(frame) / requiredWidth)
  // Q is 0, 1 or 2 for text at the left, in the centre or at the right.
  const alignment = pdfiumModule.FPDFAnnot_GetNumberValue(annotation, 'Q', outputPointer)
    ? clamp(readFloatOutput(0), 0, 2) / 2
    : 0
  const left = frame.left + alignment * (getWidth(frame) - requiredWidth * scale)
  return words.map((word) =>
    centreVertically({ ...word, x: left + word.x * scale, length: word.length * scale }, frame),
  )
}

/** Reduces the font size until the text fits its frame. */
function layOutText(text: string, frame: Frame, annotation: number, fieldSize = 0): UnrotatedWord[] {
  let size = fieldSize || Number(/([\d.]+)\s+Tf/.exec(readString(annotation, 'DA').slice(0, 200))?.[1]) || NOTE_SIZE
  let words = wrapText(text, frame, size)
  while (size > 1 && words.length > 0 && words.at(-1)!.y > frame.bottom) {
    size *= 0.8
    words = wrapText(text, frame, size)
  }
  return words
}

function wrapText(text: string, frame: Frame, size: number): UnrotatedWord[] {
  const words: UnrotatedWord[] = []
  const left = frame.left + PADDING
  let y = frame.top + size
  for (const line of text.normalize('NFC').split(/\r\n?|\n/)) {
    let x = left
    for (const word of line.match(/[^\s\p{Cc}]+/gu) ?? []) {
      const length = Math.min(estimateEms(word) * size, getWidth(frame))
      if (x > left && x + length > frame.right) [x, y] = [left, y + LEADING * size]
      words.push({ text: word, x, y, length, size })
      x += length + 0.28 * size
    }
    y += LEADING * size
  }
  return words
}

/** Close to the width in Helvetica, which nearly all fields use. */
function estimateEms(word: string): number {
  const count = (letters: RegExp): number => word.match(letters)?.length ?? 0
  return 0.55 * word.length - 0.28 * count(/[fijlrtI.,:;/'()-]/g) + 0.15 * count(/[A-HJ-Zmw@%&]/g)
}
