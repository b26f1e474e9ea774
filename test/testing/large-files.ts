import { randomBytes } from 'node:crypto'
import { range } from 'es-toolkit'
import { strToU8, zipSync } from 'fflate'
import { concatTransformationMatrix, drawObject } from 'pdf-lib'
import { createTestPdf, layOutLines } from '../../packages/documents/testing/create-pdf.ts'

const IMAGE = { Type: 'XObject', Subtype: 'Image', ColorSpace: 'DeviceGray', BitsPerComponent: 8 }

/** Each page has a line of text and an uncompressed image of 1 MB, which is drawn too small for OCR. */
export const createLargePdf = (megabytes: number) =>
  createTestPdf(
    range(1, megabytes + 1).map((page) => layOutLines([`Inspection notes for week ${page} of the harbour works.`])),
    {
      edit(page) {
        const { context } = page.doc
        const image = context.register(context.stream(randomBytes(1e6), { ...IMAGE, Width: 1000, Height: 1000 }))
        const name = page.node.newXObject('Image', image)
        page.pushOperators(concatTransformationMatrix(50, 0, 0, 50, 72, 72), drawObject(name))
      },
    },
  )

/** Each page has 30 paragraphs and ends with a page break. */
export function createLongDocx(pageCount: number) {
  const formatParagraph = (page: number, line: number) =>
    `<w:p><w:r><w:t>Entry ${page}.${line}: the crew inspected berth ${line} and found it in good order.</w:t></w:r></w:p>`
  const body = range(pageCount)
    .map((page) => range(30).reduce((xml, line) => xml + formatParagraph(page, line), ''))
    .join('<w:p><w:r><w:br w:type="page"/></w:r></w:p>')
  const type = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml'
  const namespace = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main'
  return zipSync({
    '[Content_Types].xml': strToU8(`<Types><Override PartName="/word/document.xml" ContentType="${type}"/></Types>`),
    'word/document.xml': strToU8(`<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`),
  })
}
