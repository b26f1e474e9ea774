import { PDFName, type PDFPage } from 'pdf-lib'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { createTestPdf } from '../../testing/create-pdf.ts'
import { writeRaw } from '../../testing/edge-case-files.ts'
import { extractTexts } from '../../testing/read-file.ts'

const showText = (text: string, x = 200, state = '0 g') => `q BT ${state} /F 12 Tf ${x} 700 Td (${text}) Tj ET Q`
const LABEL = 'The total of this order'
const OLD = showText('$2,340')
const BOX = '198 696 42 15 re'
const WHITE_BOX = `q 1 g ${BOX} f Q`
const RECT = [198, 696, 240, 711]

/** The words after `LABEL`. The page has the graphics states /Half and /Multiply, and the images /Patch and /Scan. */
async function extractValue(operators: string, annotation?: Record<string, string | number[] | number>) {
  async function edit(page: PDFPage) {
    const { context } = page.doc
    page.node.setExtGState(PDFName.of('Half'), context.obj({ ca: 0.5 }))
    page.node.setExtGState(PDFName.of('Multiply'), context.obj({ BM: 'Multiply' }))
    for (const [name, pixels] of Object.entries({ Patch: [255, 255, 255, 255], Scan: [255, 250, 240, 255] })) {
      const png = await sharp(Buffer.from(pixels), { raw: { width: 2, height: 2, channels: 1 } })
        .png()
        .toBuffer()
      page.node.setXObject(PDFName.of(name), (await page.doc.embedPng(png)).ref)
    }
    const form = context.stream('1 g 0 0 42 15 re f', { Subtype: 'Form', BBox: [0, 0, 42, 15] })
    page.node.setXObject(PDFName.of('Form'), context.register(form))
    const tile = { PatternType: 1, PaintType: 1, TilingType: 1, BBox: [0, 0, 8, 8], XStep: 8, YStep: 8, Resources: {} }
    const patterns = context.obj({ Grey: context.register(context.stream('0.6 g 0 0 8 8 re f', tile)) })
    page.node.Resources()!.set(PDFName.of('Pattern'), patterns)
    if (annotation) page.node.addAnnot(context.register(context.obj({ Type: 'Annot', Rect: RECT, ...annotation })))
    writeRaw(page, `${operators} ${showText(LABEL, 72, operators.includes('3 Tr') ? '3 Tr' : '0 g')}`)
  }
  const words = await extractTexts(await createTestPdf([[]], { edit }))
  return words.filter((word) => !LABEL.split(' ').includes(word)).join(' ')
}

const SCAN = 'q 612 0 0 792 0 0 cm /Scan Do Q'
const LAYER = showText('$2,340', 200, '3 Tr')

test.each([
  ['under a white box', `${OLD} ${WHITE_BOX} ${showText('$1,965')}`, '$1,965'],
  ['under two distant boxes of one path', `${OLD} BT /F 12 Tf 500 100 Td (77) Tj ET ${BOX} 498 96 20 15 re f`, ''],
  ['under a black box', `${OLD} ${BOX} f`, ''],
  ['under a box in a form', `${OLD} q 1 0 0 1 198 696 cm /Form Do Q`, ''],
  ['under an image of one colour', `${OLD} q 42 0 0 15 198 696 cm /Patch Do Q`, ''],
  ['under a thick line', `${OLD} 14 w 198 704 m 240 704 l S`, ''],
  ['in black on black', `${BOX} f ${OLD}`, ''],
  ['in the covered part of a line', `${showText('$2,340 net')} ${WHITE_BOX}`, 'net'],
  ['of an OCR layer under a box', `${SCAN} ${BOX} f ${LAYER}`, ''],
  ['struck out by a line', `${OLD} 200 704 m 237 704 l S ${showText('$1,965', 241)}`, '$1,965'],
  ['struck out by a thin rectangle', `${showText('$2,340 $1,965')} 200 703 37 0.6 re f`, '$1,965'],
])('omits text %s', async (_, operators, expected) => {
  expect(await extractValue(operators)).toBe(expected)
})

test.each([
  ['over a filled cell', `q 0.8 g ${BOX} f Q ${OLD}`],
  ['in white on black', `${BOX} f ${showText('$2,340', 200, '1 g')}`],
  ['on a white cell in a black frame', `190 690 60 30 re f ${WHITE_BOX} ${OLD}`],
  ['that is covered and printed again', `${OLD} ${WHITE_BOX} ${OLD}`],
  ['under a translucent box', `${OLD} q /Half gs ${BOX} f Q`],
  ['under a highlight', `${OLD} q /Multiply gs 1 1 0 rg ${BOX} f Q`],
  ['under a box that is clipped away', `${OLD} q 0 0 9 9 re W n ${BOX} f Q`],
  ['inside an outline', `${OLD} ${BOX} S 196 694 46 19 re ${BOX} f*`],
  ['of an OCR layer behind a scan', `${LAYER} ${WHITE_BOX} ${SCAN}`],
  ['that a scan is painted over', `${OLD} ${WHITE_BOX} ${SCAN}`],
  ['that is underlined', `${OLD} 200 698.5 m 237 698.5 l S`],
  ['that a cell border crosses', `${OLD} 199 704 m 238 704 l S 199 704 m 199 720 l S 238 704 m 238 720 l S`],
  ['on a grey pattern', `q /Pattern cs /Grey scn ${BOX} f Q ${OLD}`],
  ['that a grid line crosses', `${OLD} 195 704 m 500 704 l S`],
])('keeps text %s', async (_, operators) => {
  expect(await extractValue(operators)).toBe('$2,340')
})

test.each([
  ['a filled square', { Subtype: 'Square', IC: [0, 0, 0] }, ''],
  ['a hidden square', { Subtype: 'Square', IC: [0, 0, 0], F: 2 }, '$2,340'],
  ['an empty square', { Subtype: 'Square', C: [1, 0, 0] }, '$2,340'],
  [
    'a highlight',
    { Subtype: 'Highlight', C: [1, 1, 0], QuadPoints: [198, 711, 240, 711, 198, 696, 240, 696] },
    '$2,340',
  ],
  ['a strike-out', { Subtype: 'StrikeOut', QuadPoints: [198, 711, 240, 711, 198, 696, 240, 696] }, ''],
])('applies %s annotation to the text under it', async (_, annotation, expected) => {
  expect(await extractValue(OLD, annotation)).toBe(expected)
})
