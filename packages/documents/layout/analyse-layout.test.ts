import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { getSpanText, type PageLayout, type Span } from '../../core/page.ts'
import type { ExtractedWord } from '../extracted-page.ts'
import { analyseLayout } from './analyse-layout.ts'

/** Lays out monospace text: each character 5 wide, each line 10 high and 12 below the last. */
function layOutMonospace(...lines: string[]): ExtractedWord[] {
  return lines.flatMap((line, row) =>
    Array.from(line.matchAll(/\S+/g), ({ 0: text, index }) => {
      const frame = { left: 5 * index, right: 5 * (index + text.length), top: 12 * row, bottom: 12 * row + 10 }
      const box = { left: frame.left / 600, top: frame.top / 800, width: text.length / 120, height: 10 / 800 }
      return { text, frame, box, size: 10 }
    }),
  )
}

function describeFields({ words, fields }: PageLayout) {
  const text = (...spans: (Span | undefined)[]) => spans.map((span) => (span ? getSpanText(words, span) : '')).join(' ')
  return fields.map(({ left, above, value }) => [text(left), text(...above), text(value)])
}

test('reads two columns one after the other, between a title and a footer', () => {
  const { words } = analyseLayout(
    layOutMonospace(
      'A title that runs right across both of the columns',
      'The first column starts       Then the second one',
      'here and it carries on        takes up the thread',
      'down to its last line.        and brings it home.',
      'A footer that also runs across both of the columns',
    ),
  )
  expect(words.map(({ text }) => text).join(' ')).toContain('down to its last line. Then the second one takes up')
  expect(words.at(-9)!.text).toBe('footer')
})

test('pairs values with labels on their left, several to a line', () => {
  expect(
    describeFields(analyseLayout(layOutMonospace('Date: 3/4/2025 Order no: 4417', 'Buyer:     Larkhollow Inc.'))),
  ).toEqual([
    ['Date:', '', '3/4/2025'],
    ['Order no:', '', '4417'],
    ['Buyer:', '', 'Larkhollow Inc.'],
  ])
})

test('pairs a value with the label above it, and keeps the lines of an address', () => {
  const layout = analyseLayout(
    layOutMonospace(
      'Bill to              Ship to',
      'Larkhollow Inc.      Quillbrook LLC',
      'Tidewater Loop       Alder Road',
    ),
  )
  const { below } = layout.fields.find(({ above }) => above[0] && getSpanText(layout.words, above[0]) === 'Ship to')!
  expect(describeFields(layout)).toContainEqual(['', 'Bill to', 'Larkhollow Inc.'])
  expect(below.map((line) => getSpanText(layout.words, line))).toEqual(['Alder Road'])
})

test("names a table's cell by its row and column, through a wrapped label and a detached sign", () => {
  const fields = describeFields(
    analyseLayout(
      layOutMonospace(
        '                     2024        2025',
        'Revenue          $  1,200    $  1,500',
        'Cost of goods and     700         800',
        'services',
        'Profit                500         700',
      ),
    ),
  )
  expect(fields).toContainEqual(['Profit', '2025', '700'])
  expect(fields).toContainEqual(['Cost of goods and services', '2024', '700'])
  expect(fields).toContainEqual(['Revenue', '2025', '$ 1,500'])
})

test('splits a range of dates into words', () => {
  expect(analyseLayout(layOutMonospace('1/2/25-3/4/25')).words.map(({ text }) => text)).toEqual([
    '1/2/25',
    '-',
    '3/4/25',
  ])
})

test('keeps every word once, with lines, cells and blocks that each cover them in order', async () => {
  const token = fc.constantFrom('Total:', 'the fee is', '12.50', '$', '2024', 'Name', 'and', ' ', '    ', '         ')
  await fc.assert(
    fc.property(
      fc.array(
        fc.array(token).map((tokens) => tokens.join(' ')),
        { maxLength: 25 },
      ),
      (lines) => {
        const input = layOutMonospace(...lines)
        const { words, fields, ...spans } = analyseLayout(input)
        const serialiseBoxes = (all: { box: object }[]) => all.map(({ box }) => JSON.stringify(box)).sort()
        expect(serialiseBoxes(words)).toEqual(serialiseBoxes(input))
        for (const cover of Object.values(spans)) {
          expect([0, ...cover.map(({ to }) => to)]).toEqual([...cover.map(({ from }) => from), words.length])
        }
        for (const { value } of fields) expect(value.to).toBeGreaterThan(value.from)
      },
    ),
    { numRuns: 300 },
  )
})

test("a note on units between the headings and the figures doesn't hide the headings", () => {
  const fields = describeFields(
    analyseLayout(
      layOutMonospace(
        '                 2024      2025',
        '                 (in thousands)',
        'Freight          1,200     1,340 (a)',
        'Storage            640       710',
      ),
    ),
  )
  expect(fields.filter(([left]) => /Freight|Storage/.test(left!))).toEqual([
    ['Freight', '2024', '1,200'],
    ['Freight', '2025', '1,340 (a)'],
    ['Storage', '2024', '640'],
    ['Storage', '2025', '710'],
  ])
  expect(fields).not.toContainEqual(['', 'Freight', 'Storage'])
})

test('a total with no label takes the heading of its rows', () => {
  const rows = ['           2024    2025', 'Assets', 'North        10      20', 'South        30      40']
  expect(describeFields(analyseLayout(layOutMonospace(...rows, '             40      60')))).toContainEqual([
    'Assets',
    '2025',
    '60',
  ])
})

test("a value typed off its line is its label's on a scan, but not in a PDF", () => {
  const words = layOutMonospace('          Larkhollow Inc.', 'Client:')
  expect(describeFields(analyseLayout(words))).toEqual([])
  const scanned = words.map((word) => ({ ...word, confidence: 0.9 }))
  expect(describeFields(analyseLayout(scanned))).toEqual([['Client:', '', 'Larkhollow Inc.']])
})

test("a typewriter's spaces don't cut a scanned line into cells", () => {
  // OCR frames fit the glyphs tightly, so they are short relative to the character pitch.
  const words = layOutMonospace('Clear amber liquid').map(({ frame, ...word }) => ({
    ...word,
    confidence: 0.9,
    frame: { ...frame, bottom: frame.top + 5 },
  }))
  expect(analyseLayout(words).cells).toEqual([{ from: 0, to: 3 }])
})

test("a paragraph's last line names nothing", () => {
  expect(describeFields(analyseLayout(layOutMonospace('and so the parties agree.', 'Payment')))).toEqual([])
})

test('a month belongs to its date, and is no label', () => {
  expect(describeFields(analyseLayout(layOutMonospace('Issued November 1, 2025')))).toEqual([
    ['Issued', '', 'November 1, 2025'],
  ])
  expect(describeFields(analyseLayout(layOutMonospace('November 1, 2025')))).toEqual([])
})
