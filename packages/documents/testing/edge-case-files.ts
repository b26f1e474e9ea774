import { once } from 'es-toolkit/function'
import { degrees, PDFName, type PDFPage, type PDFRawStream, StandardFonts } from 'pdf-lib'
import sharp, { type Sharp } from 'sharp'
import type { Box, PageMetadata } from '../../core/page.ts'
import { LETTER_PAGE } from '../format.ts'
import type { Size } from '../geometry.ts'
import {
  composeTransforms,
  createRotation,
  DEGREE,
  getHeight,
  getWidth,
  toBox,
  toFrame,
  transformFrame,
} from '../geometry.ts'
import { createTestPdf, getTextBox, layOutLines, type Text } from './create-pdf.ts'
import { createScan, createScannedPdf, drawScan } from './create-scan.ts'
import { INVOICE, readFixture } from './invoice.ts'

/** A file that shows INVOICE on `page`, which is 1 unless it says otherwise. `box` is where it shows TOTAL. */
export type EdgeCaseFile = { create(): Promise<Uint8Array>; origin: PageMetadata['origin']; box: Box; page?: number }

export const TOTAL = '$1,274.50'
const BOX = getTextBox(INVOICE[4]!, TOTAL)
const STAMP: Text = { text: 'Received 02 April 2025 - Page 1', x: 220, y: 770, size: 9 }
const LETTER = layOutLines(
  [
    'We enclose a copy of the bill that you asked about in your letter of last week.',
    'It was sent by post on the day that it was made, and seems to have gone astray.',
    'Please keep it with your records, and tell us if anything in it is not clear to you.',
    'We are sorry for the trouble, and thank you for your patience in this matter.',
  ],
  { y: 420 },
)

const pdf = once(() => createTestPdf([INVOICE]))
const scan = once(async () => createScan(await pdf()))
const createEditedScan = (edit: (image: Sharp) => Sharp) => async () => edit(sharp(await scan())).toBuffer()
const createEditedPdf =
  (edit: (page: PDFPage) => unknown, texts = INVOICE) =>
  () =>
    createTestPdf([texts], { edit })

/** The box of the total after a clockwise rotation onto the smallest canvas that contains the page. */
function getRotatedBox(angle: number): Box {
  const pageFrame = transformFrame(createRotation(angle * DEGREE), toFrame(LETTER_PAGE))
  const move = composeTransforms(
    [LETTER_PAGE.width, 0, 0, LETTER_PAGE.height, 0, 0],
    createRotation(angle * DEGREE, -pageFrame.left, -pageFrame.top),
  )
  const frame = { left: BOX.left, top: BOX.top, right: BOX.left + BOX.width, bottom: BOX.top + BOX.height }
  return toBox(transformFrame(move, frame), { width: getWidth(pageFrame), height: getHeight(pageFrame) })
}

function scaleInvoice(scale: number): { texts: Text[]; size: Size } {
  const texts = INVOICE.map(({ text, x, y }) => ({ text, x: x * scale, y: y * scale, size: 12 * scale }))
  return { texts, size: { width: LETTER_PAGE.width * scale, height: LETTER_PAGE.height * scale } }
}

function createScaledPdf(scale: number, scanned: boolean): () => Promise<Uint8Array> {
  const { texts, size } = scaleInvoice(scale)
  return () =>
    createTestPdf([scanned ? [] : texts], { size, edit: async (page) => scanned && drawScan(page, await scan()) })
}

/** Adds operators to a page, in which `/F` is Helvetica. `characterOf` gives that font a character map. */
export function writeRaw(page: PDFPage, operators: string, mapCharacter?: (code: number) => number): void {
  const { context } = page.doc
  const toHex = (code: number, digits: number): string => `<${code.toString(16).padStart(digits, '0')}>`
  const pairs = Array.from(
    { length: 94 },
    (_, index) => `${toHex(33 + index, 2)} ${toHex(mapCharacter?.(33 + index) ?? 0, 4)}`,
  )
  const map = `begincmap 1 begincodespacerange <00> <ff> endcodespacerange 94 beginbfchar ${pairs.join(' ')} endbfchar endcmap`
  const font = { Type: 'Font', Subtype: 'Type1', BaseFont: StandardFonts.Helvetica }
  const mapped = mapCharacter ? { ...font, ToUnicode: context.register(context.stream(map)) } : font
  page.node.setFontDictionary(PDFName.of('F'), context.register(context.obj(mapped)))
  page.node.addContentStream(context.register(context.flateStream(operators)))
}

function getInvoiceOperators(state = ''): string {
  return INVOICE.map(({ text, x, y }) => `BT ${state} /F 12 Tf ${x} ${792 - y} Td (${text}) Tj ET`).join('\n')
}

async function drawScanWithLayer(page: PDFPage, mapCharacter?: (code: number) => number): Promise<void> {
  await drawScan(page, await scan())
  writeRaw(page, getInvoiceOperators('3 Tr'), mapCharacter)
}

/** Overwrites the middle of the page's compressed text. */
export function corruptPage(page: PDFPage): void {
  const { context } = page.doc
  const stream: PDFRawStream = context.flateStream(getInvoiceOperators())
  stream.contents.fill(0xff, 2, 40)
  page.node.set(PDFName.of('Contents'), context.register(stream))
}

/** Hangs the parser: each form draws the one below it ten times. */
export function addNestedForms(page: PDFPage): void {
  const { context } = page.doc
  const createFormObject = (operators: string, Resources = {}) =>
    context.register(context.stream(operators, { Subtype: 'Form', BBox: [0, 0, 1, 1], Resources }))
  let inner = createFormObject('q Q '.repeat(20_000))
  for (let depth = 0; depth < 9; depth++) inner = createFormObject('/X Do '.repeat(10), { XObject: { X: inner } })
  page.node.setXObject(PDFName.of('X'), inner)
  page.node.addContentStream(context.register(context.stream('/X Do')))
}

async function createFaxTiff(): Promise<Uint8Array> {
  const cover = await createScan(await createTestPdf([layOutLines(['Fax cover sheet'])]))
  const resizeToFax = (png: Uint8Array): Promise<Buffer> => sharp(png).resize(1728, 1078, { fit: 'fill' }).toBuffer()
  const pages = await Promise.all([cover, await createScan(await pdf(), 1, 2200)].map(resizeToFax))
  return sharp(pages, { join: { animated: true } })
    .toColourspace('b-w')
    .tiff({ compression: 'ccittfax4', bitdepth: 1, xres: 204 / 25.4, yres: 98 / 25.4 })
    .toBuffer()
}

/** Black all over, with the text in the alpha channel alone. */
async function createTransparentPng(): Promise<Uint8Array> {
  const alpha = sharp(await scan())
    .toColourspace('b-w')
    .negate()
    .raw()
  const {
    data,
    info: { width, height },
  } = await alpha.toBuffer({ resolveWithObject: true })
  return sharp({ create: { width, height, channels: 3, background: 'black' } })
    .joinChannel(data, { raw: { width, height, channels: 1 } })
    .png()
    .toBuffer()
}

function addShadow(image: Sharp): Sharp {
  const gradient =
    '<linearGradient id="g"><stop stop-color="#7a705c"/><stop offset="1" stop-color="#e8dcc0"/></linearGradient>'
  const svg = `<svg width="1275" height="1650">${gradient}<rect width="1275" height="1650" fill="url(#g)"/></svg>`
  return image.composite([{ input: Buffer.from(svg), blend: 'multiply' }]).jpeg()
}

async function drawPartialScan(page: PDFPage): Promise<void> {
  const part = await sharp(await scan())
    .extract({ left: 100, top: 125, width: 625, height: 375 })
    .toBuffer()
  page.drawImage(await page.doc.embedPng(part), { x: 48, y: 792 - 60 - 180, width: 300, height: 180 })
}

const defineTextCase = (create: EdgeCaseFile['create'], box = BOX): EdgeCaseFile => ({ create, box, origin: 'text' })
const defineOcrCase = (create: EdgeCaseFile['create'], box = BOX): EdgeCaseFile => ({ create, box, origin: 'ocr' })
const defineRotatedCase = (angle: number): EdgeCaseFile =>
  defineTextCase(
    createEditedPdf((page) => page.setRotation(degrees(angle))),
    getRotatedBox(angle),
  )
const defineScannedCase = (angle: number): EdgeCaseFile =>
  defineOcrCase(
    createEditedScan((page) => page.rotate(angle, { background: 'white' })),
    getRotatedBox(angle),
  )

export const EDGE_CASE_FILES: Record<string, EdgeCaseFile> = {
  'a plain PDF': defineTextCase(pdf),
  'a page rotated 90 degrees by flag': defineRotatedCase(90),
  'a page rotated 180 degrees by flag': defineRotatedCase(180),
  'a page rotated 270 degrees by flag': defineRotatedCase(270),
  'a cropped page': defineTextCase(
    createEditedPdf(
      (page) => page.setCropBox(36, 492, 306, 264),
      [...INVOICE, { text: 'Total amount: $9.99', x: 72, y: 600 }],
    ),
    getTextBox({ ...INVOICE[4]!, x: 72 - 36, y: INVOICE[4]!.y - 36 }, TOTAL, { width: 306, height: 264 }),
  ),
  'a very large page': defineTextCase(createScaledPdf(18, false)),
  'a very small page': defineTextCase(createScaledPdf(0.1, false)),
  'text printed twice for a shadow': defineTextCase(() =>
    createTestPdf([[...INVOICE, ...INVOICE.map((line) => ({ ...line, x: line.x + 0.5 }))]]),
  ),
  'a permissions-only password': defineTextCase(async () => readFixture('no-copying.pdf')),
  'extra bytes before the header': defineTextCase(async () =>
    Buffer.concat([Buffer.from('X-Trace: 1\r\n'.repeat(400)), await pdf()]),
  ),
  'extra bytes after the end': defineTextCase(async () => Buffer.concat([await pdf(), Buffer.alloc(5000)])),
  'a damaged page before it': {
    ...defineTextCase(() => createTestPdf([[], INVOICE], { edit: (page, index) => index === 0 && corruptPage(page) })),
    page: 2,
  },
  'a scan with a text layer': {
    create: createEditedPdf((page) => drawScanWithLayer(page), []),
    origin: 'layer',
    box: BOX,
  },
  'a scan with a garbled layer': defineOcrCase(
    createEditedPdf((page) => drawScanWithLayer(page, (code) => 33 + ((code * 7) % 94)), []),
  ),
  'text whose letters are shifted': defineOcrCase(
    createEditedPdf((page) => writeRaw(page, getInvoiceOperators(), (code) => code + 3), []),
  ),
  'text in private characters': defineOcrCase(
    createEditedPdf((page) => writeRaw(page, getInvoiceOperators(), (code) => 0xe000 + code), []),
  ),
  'a scanned PDF': defineOcrCase(async () => createScannedPdf([await scan()])),
  'a scan on a very large page': defineOcrCase(createScaledPdf(18, true)),
  'a scan on a very small page': defineOcrCase(createScaledPdf(0.1, true)),
  'a scan whose only text is a stamp': {
    create: createEditedPdf(async (page) => {
      await drawScan(page, await scan())
      page.drawText(STAMP.text, { x: STAMP.x, y: 792 - STAMP.y, size: STAMP.size })
    }, []),
    origin: 'mixed',
    box: BOX,
  },
  'text with a scanned part': { create: createEditedPdf(drawPartialScan, LETTER), origin: 'mixed', box: BOX },
  'a scan on its right side': defineScannedCase(90),
  'a scan upside down': defineScannedCase(180),
  'a scan on its left side': defineScannedCase(270),
  'a skewed scan': defineScannedCase(-4),
  'a skewed scan upside down': defineScannedCase(187),
  'a photo with EXIF orientation': defineOcrCase(
    createEditedScan((page) => page.rotate(270).withMetadata({ orientation: 6 }).jpeg()),
  ),
  'a photo in uneven light': defineOcrCase(createEditedScan(addShadow)),
  'a HEIC photo': defineOcrCase(async () => readFixture('invoice.heic')),
  'a WebP image': defineOcrCase(createEditedScan((page) => page.webp())),
  'a transparent PNG': defineOcrCase(createTransparentPng),
  'a 16-bit PNG': defineOcrCase(createEditedScan((page) => page.toColourspace('grey16').png())),
  'a CMYK JPEG': defineOcrCase(createEditedScan((page) => page.toColourspace('cmyk').jpeg())),
  'white text on black': defineOcrCase(createEditedScan((page) => page.negate())),
  'a fax TIFF with tall pixels': { ...defineOcrCase(createFaxTiff), page: 2 },
  'a very large image': defineOcrCase(async () => createScan(await pdf(), 1, 7000)),
  'a very small image': defineOcrCase(async () => createScan(await pdf(), 1, 800)),
}
