import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { formatLocation } from '../../core/page-location.ts'
import { hasUnreadContent } from '../../core/unread-content.ts'
import { createPresentation } from '../testing/create-office-files.ts'
import { extractor } from '../testing/read-file.ts'
import { formatFields, formatLines, readLayouts } from '../testing/read-layout.ts'

const createCells = (...texts: string[]) => texts.map((text) => ({ text }))

const deck = await createPresentation((presentation) => {
  presentation
    .addSlide()
    .addText('$4m', { x: 4, y: 2, w: 2, h: 1 })
    .addText('Revenue', { x: 1, y: 2, w: 2, h: 1 })
    .addText(
      [{ text: 'R&D <2026>' }, ...['review', 'of May'].map((text) => ({ text, options: { softBreakBefore: true } }))],
      {
        x: 1,
        y: 0.2,
        w: 5,
        h: 1,
      },
    )
    .addNotes('Thank the team.')
  presentation.addSlide()
  presentation
    .addSlide()
    .addTable(
      [createCells('Item', 'Units', 'Price'), createCells('Ink', '15', '$9'), createCells('Paper', '40', '$3')],
      {},
    )
  presentation.addSlide().addChart('bar', [{ name: 'Sales', labels: ['North', 'South'], values: [12, 30] }], {})
  presentation.addSlide().addText('Long line\n'.repeat(200), { x: 1, y: 1, w: 5, h: 1 })
})

test('reads a page for each slide, in visual order, with its tables and notes', async () => {
  const pages = await readLayouts(deck)
  expect(pages.map((page) => formatLocation(page))).toEqual([1, 2, 3, 4, 5].map((slide) => `slide ${slide}`))
  expect(formatLines(pages[0]!)).toEqual([
    'R&D <2026>',
    'review',
    'of May',
    'Revenue | $4m',
    'Speaker notes',
    'Thank the team.',
  ])
  expect(formatFields(pages)).toContain('Paper / Price = $3 @ slide 3')
  expect(pages[4]!.words).toHaveLength(400)
})

test('reads a chart as a table, and warns of one with multi-level categories', async () => {
  const parts = unzipSync(deck)
  const path = Object.keys(parts).find((name) => /^ppt\/charts\/chart\d+\.xml$/.test(name))!
  const xml = strFromU8(parts[path]!)
    .replaceAll('multiLvlStr', 'str')
    .replace(/<\/?c:lvl>/g, '')
  const bytes = zipSync({ ...parts, [path]: strToU8(xml) })
  expect(formatFields(await readLayouts(bytes))).toContain('South / Sales = 30 @ slide 4')
  expect(hasUnreadContent(await extractor.open(bytes))).toBe(false)
  expect(hasUnreadContent(await extractor.open(deck))).toBe(true)
})

test('follows the order of the presentation, and not of its files', async () => {
  const parts = unzipSync(deck)
  const xml = strFromU8(parts['ppt/presentation.xml']!).replace(/(<p:sldId [^>]+>)(<p:sldId [^>]+>)/, '$2$1')
  const pages = await readLayouts(zipSync({ ...parts, 'ppt/presentation.xml': strToU8(xml) }))
  expect(pages.slice(0, 2).map(({ words }) => words[0]?.text)).toEqual([undefined, 'R&D'])
})
