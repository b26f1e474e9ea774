import * as fc from 'fast-check'
import { PDFName, type PDFPage } from 'pdf-lib'
import { describe, expect, test } from 'vitest'
import { PinpageError } from '../core/errors.ts'
import { LIMITS } from '../core/limits.ts'
import { createExtractor } from './extractor.ts'
import { documentSettings } from './settings.ts'
import { createTestPdf } from './testing/create-pdf.ts'
import { addNestedForms, corruptPage } from './testing/edge-case-files.ts'
import { INVOICE, PASSWORD, readFixture } from './testing/invoice.ts'
import { extractor, extractPages } from './testing/read-file.ts'
import { pdf, png, REJECTED_FILES } from './testing/rejected-files.ts'

test.each<(typeof REJECTED_FILES)[number]>([
  ...REJECTED_FILES,
  ['too many bytes', () => new Uint8Array(LIMITS.fileBytes + 1), 'too_large', /limit is 1,000,000,000/],
])('rejects %s', async (_, create, code, message) => {
  await expect(extractPages(await create())).rejects.toMatchObject({ code, message: expect.stringMatching(message) })
})

test('opens a locked PDF only with its password, and reports whether one was required', async () => {
  const locked = await extractor.open(readFixture('locked.pdf'), PASSWORD)
  expect(locked.locked).toBe(true)
  expect((await locked.extractPage(1)).words[0]!.text).toBe('Harbor')
  await expect(extractor.open(readFixture('locked.pdf'), 'guess')).rejects.toMatchObject({ code: 'wrong_password' })
  expect((await extractor.open(readFixture('no-copying.pdf'), 'needless')).locked).toBe(false)
})

test('warns of what a PDF holds besides its pages', async () => {
  const addXfaForm =
    (NeedsRendering: boolean) =>
    ({ doc: { catalog, context } }: PDFPage) => {
      const XFA = context.register(context.stream('<xdp:xdp xmlns:xdp="http://ns.adobe.com/xdp/"/>'))
      catalog.set(PDFName.of('AcroForm'), context.obj({ Fields: [], XFA }))
      catalog.set(PDFName.of('NeedsRendering'), context.obj(NeedsRendering))
    }
  const getWarnings = async (edit: (page: PDFPage) => unknown) =>
    (await extractor.open(await createTestPdf([INVOICE], { edit }))).warnings

  expect(await getWarnings(addXfaForm(true))).toEqual([expect.stringContaining('XFA form')])
  expect(await getWarnings(addXfaForm(false)), 'a static form has ordinary fields too').toEqual([])
  expect(await getWarnings((page) => page.doc.attach(png.subarray(0, 20), 'scan.png'))).toEqual([
    expect.stringContaining('attached'),
    expect.stringContaining('"scan.png" isn\'t read'),
  ])
})

test('rejects a page that is not there', async () => {
  await expect((await extractor.open(pdf)).extractPage(3)).rejects.toMatchObject({ code: 'not_found' })
})

test('reads a PDF with any bytes overwritten, or rejects it with a non-retryable error', async () => {
  const edits = fc.array(fc.tuple(fc.nat(pdf.length - 1), fc.nat(255)), { maxLength: 8 })
  await fc.assert(
    fc.asyncProperty(edits, async (changes) => {
      const bytes = pdf.slice()
      for (const [index, value] of changes) bytes[index] = value
      const outcome = await extractPages(bytes).catch((error) => error)
      if (outcome instanceof PinpageError) expect(outcome.retryable).toBe(false)
      else expect(JSON.stringify(outcome)).toMatch(/^\[(?!.*null)/)
    }),
    { numRuns: 60 },
  )
})

describe('one bad page', () => {
  function addBrokenImage(page: PDFPage) {
    const { context } = page.doc
    const image = { Subtype: 'Image', Width: 800, Height: 1000, ColorSpace: 'DeviceGray', BitsPerComponent: 8 }
    const stream = context.stream(Buffer.alloc(500, 7), { ...image, Filter: 'DCTDecode' })
    page.node.setXObject(PDFName.of('I'), context.register(stream))
    page.node.addContentStream(context.register(context.stream('612 0 0 792 0 0 cm /I Do')))
  }

  const createPdfWithBadPage = (corrupt: (page: PDFPage) => void) =>
    createTestPdf([INVOICE, [], [], INVOICE], { edit: (page, index) => index === 1 && corrupt(page) })

  test.each([
    ['text', corruptPage],
    ['image', addBrokenImage],
  ])('with damaged %s is unreadable, while a blank page is not', async (_, corrupt) => {
    const pages = await extractPages(await createPdfWithBadPage(corrupt))
    expect(pages.map((page) => page.unreadable)).toEqual([undefined, 'it is damaged', undefined, undefined])
    expect(pages.map((page) => page.words.length)).toEqual([17, 0, 0, 17])
  })

  test('that hangs the parser is terminated, and the rest are read', async () => {
    const shortTimeoutExtractor = createExtractor(documentSettings.parse({ workers: 1, pageSeconds: 4 }))
    const file = await shortTimeoutExtractor.open(await createPdfWithBadPage(addNestedForms))
    const pages = await Promise.all([2, 4].map(file.extractPage))
    await shortTimeoutExtractor.close()
    expect(pages[0]!.unreadable).toMatch(/limit of 4 seconds/)
    expect(pages[1]!.words).toHaveLength(17)
  })
})
