import { PDFHexString, type PDFPage } from 'pdf-lib'
import type { Box } from '../../core/page.ts'
import { LETTER_PAGE } from '../format.ts'
import { createTestPdf } from './create-pdf.ts'

const LABELS = [
  { text: 'Membership application', x: 72, y: 70, size: 16 },
  { text: 'Company name:', x: 72, y: 110 },
  { text: 'Country:', x: 72, y: 140 },
  { text: 'Payment method:', x: 72, y: 170 },
  { text: 'Cash', x: 218, y: 170 },
  { text: 'Card', x: 318, y: 170 },
  { text: 'Send the newsletter', x: 90, y: 200 },
  { text: 'Share my address', x: 90, y: 230 },
  { text: 'PIN:', x: 72, y: 260 },
]

/** A rectangle in the PDF's own coordinates, beside a label whose baseline is at `y`. */
function getWidgetRectangle(
  x: number,
  y: number,
  width: number,
): { x: number; y: number; width: number; height: number } {
  return { x, y: LETTER_PAGE.height - y - 3, width, height: 14 }
}

export const NOTE_BOX: Box = { left: 500 / 612, top: 72 / 792, width: 20 / 612, height: 20 / 792 }

function addFields(page: PDFPage): void {
  const form = page.doc.getForm()
  const company = form.createTextField('company')
  company.setText('Fernwick Bakery')
  company.addToPage(page, getWidgetRectangle(200, 110, 200))
  company.setFontSize(12)
  const country = form.createDropdown('country')
  country.addOptions(['Norway', 'Portugal'])
  country.select('Portugal')
  country.addToPage(page, getWidgetRectangle(200, 140, 200))
  country.setFontSize(12)
  const method = form.createRadioGroup('method')
  method.addOptionToPage('cash', page, getWidgetRectangle(200, 170, 14))
  method.addOptionToPage('card', page, getWidgetRectangle(300, 170, 14))
  method.select('card')
  const newsletter = form.createCheckBox('newsletter')
  newsletter.addToPage(page, getWidgetRectangle(72, 200, 14))
  newsletter.check()
  form.createCheckBox('share').addToPage(page, getWidgetRectangle(72, 230, 14))
  const pin = form.createTextField('pin')
  pin.setText('9931')
  pin.enablePassword()
  pin.addToPage(page, getWidgetRectangle(200, 260, 100))
  const hidden = form.createTextField('hidden')
  hidden.setText('Never shown')
  hidden.addToPage(page, { ...getWidgetRectangle(200, 290, 100), hidden: true })
}

function addComments(page: PDFPage): void {
  const { context } = page.doc
  const addAnnotation = (Subtype: string, Rect: number[], text: string): void =>
    page.node.addAnnot(
      context.register(context.obj({ Type: 'Annot', Subtype, Rect, Contents: PDFHexString.fromText(text) })),
    )
  addAnnotation('FreeText', [72, 400, 300, 430], 'Approval code: ZX-4410')
  addAnnotation('Text', [500, 700, 520, 720], 'The joining fee is $85.')
}

/** A filled form, with a comment typed on the page and a sticky note. */
export function createForm(): Promise<Uint8Array> {
  return createTestPdf([LABELS], {
    edit(page) {
      addFields(page)
      addComments(page)
    },
  })
}
