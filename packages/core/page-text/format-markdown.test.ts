import * as fc from 'fast-check'
import MarkdownIt from 'markdown-it'
import { expect, test } from 'vitest'
import type { PageLayout } from '../page.ts'
import { formatPageMarkdown } from './format-markdown.ts'

/** A page of one block, with one word on each line. */
function createPage(texts: string[], sizes: number[] = []): PageLayout {
  const box = { left: 0, top: 0, width: 0, height: 0 }
  return {
    words: texts.map((text, index) => ({ text, box, size: sizes[index] ?? 10 })),
    lines: texts.map((_, index) => ({ from: index, to: index + 1 })),
    blocks: [{ from: 0, to: texts.length, kind: 'prose' }],
    cells: [],
    fields: [],
  }
}

const createCell = (row: number, column: number, text: string, columnSpan = 1) => ({
  row,
  column,
  text,
  columnSpan,
  rowSpan: 1,
})

test('puts a table between its neighbouring lines, with merged headings in each column', () => {
  const cells = [
    createCell(0, 0, '2026', 2),
    createCell(1, 0, 'Q1'),
    createCell(1, 1, 'Q2'),
    createCell(2, 0, '5'),
    createCell(2, 1, '7'),
  ]
  const page = createPage(['Sales', '2026', 'Q1', 'Q2', '5', '7', 'R&D_total'], [20])
  const table = { cells, headerRowCount: 2, cellSpans: [[{ from: 1, to: 6 }]] }
  expect(formatPageMarkdown(page, [table])).toBe(
    '## Sales\n\n| 2026 Q1 | 2026 Q2 |\n| --- | --- |\n| 5 | 7 |\n\nR&D_total',
  )

  const continuation = {
    cells: [createCell(0, 0, '8'), createCell(0, 1, '9')],
    headerRowCount: 0,
    cellSpans: [[{ from: 0, to: 2 }]],
    start: table,
    inheritsHeader: true,
  }
  expect(formatPageMarkdown(createPage(['8', '9']), [continuation])).toBe(
    '| 2026 Q1 | 2026 Q2 |\n| --- | --- |\n| 8 | 9 |',
  )
})

test("a parser returns a document's text unchanged, in a paragraph and in a cell", async () => {
  const parser = new MarkdownIt({ html: true })
  const unit = fc.constantFrom(...'ab\\`*_[]()!|~<>#=-&;:', '&amp;', '<b>', '---', '[a](b)')
  await fc.assert(
    fc.property(fc.array(fc.string({ unit, minLength: 1 }), { minLength: 2, maxLength: 5 }), (texts) => {
      const table = { cells: [createCell(0, 0, texts[0]!)], headerRowCount: 1, cellSpans: [[{ from: 0, to: 1 }]] }
      const tokens = parser.parse(formatPageMarkdown(createPage(texts), [table]), {})
      const inlineTokens = tokens.flatMap(({ children }) => children ?? []).filter(({ type }) => type !== 'softbreak')
      expect(inlineTokens.map(({ type, content }) => [type, content])).toEqual(texts.map((text) => ['text', text]))
    }),
    { numRuns: 500 },
  )
})
