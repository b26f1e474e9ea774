import { chunk } from 'es-toolkit'
import type { Box, Page, PageMetadata, Span, Word } from '../page.ts'

/** A page in columnar form, which is several times smaller and faster to decode than one object per word. */
export type PackedPage = Omit<PageMetadata, 'rules'> & {
  texts: string
  words: Float32Array
  lines: Uint32Array
  cells: Uint32Array
  blocks: string
  fields: string
  rules?: Float32Array
}

const NUMBERS_PER_WORD = 7
const NO_CONFIDENCE = -1

export function packPage({ words, lines, cells, blocks, fields, rules, ...metadata }: Page): PackedPage {
  const numbers = new Float32Array(words.length * NUMBERS_PER_WORD)
  for (const [index, { box, size, bold, confidence = NO_CONFIDENCE }] of words.entries()) {
    numbers.set([box.left, box.top, box.width, box.height, size, bold ? 1 : 0, confidence], index * NUMBERS_PER_WORD)
  }
  return {
    ...metadata,
    texts: JSON.stringify(words.map((word) => word.text)),
    words: numbers,
    lines: packSpans(lines),
    cells: packSpans(cells),
    blocks: JSON.stringify(blocks),
    fields: JSON.stringify(fields),
    ...(rules?.length && { rules: packBoxes(rules) }),
  }
}

export function unpackPage({ texts, words, lines, cells, blocks, fields, rules, ...metadata }: PackedPage): Page {
  return {
    ...metadata,
    words: (JSON.parse(texts) as string[]).map((text, index) =>
      unpackWord(text, words.subarray(index * NUMBERS_PER_WORD)),
    ),
    lines: unpackSpans(lines),
    cells: unpackSpans(cells),
    blocks: JSON.parse(blocks),
    fields: JSON.parse(fields),
    ...(rules && { rules: unpackBoxes(rules) }),
  }
}

function unpackWord(text: string, numbers: Float32Array): Word {
  const [left = 0, top = 0, width = 0, height = 0, size = 0, bold, confidence] = numbers
  return {
    text,
    box: { left, top, width, height },
    size,
    ...(bold === 1 && { bold: true }),
    ...(confidence !== NO_CONFIDENCE && { confidence }),
  }
}

function packBoxes(boxes: readonly Box[]): Float32Array {
  return Float32Array.from(boxes.flatMap(({ left, top, width, height }) => [left, top, width, height]))
}

function unpackBoxes(numbers: Float32Array): Box[] {
  return chunk([...numbers], 4).map(([left = 0, top = 0, width = 0, height = 0]) => ({ left, top, width, height }))
}

function packSpans(spans: readonly Span[]): Uint32Array {
  return Uint32Array.from(spans.flatMap(({ from, to }) => [from, to]))
}

function unpackSpans(numbers: Uint32Array): Span[] {
  return chunk([...numbers], 2).map(([from = 0, to = 0]) => ({ from, to }))
}
