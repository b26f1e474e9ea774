import type { Raster } from './format.ts'
import { type TypesetDocument, typesetDocx, typesetText } from './text/typeset-document.ts'
import { serveCalls } from './threads/serve-calls.ts'

type File = { bytes: Uint8Array }

// libheif logs its errors, and standard output is for results.
console.log = () => {}

const calls = {
  text: ({ bytes }: File): Promise<TypesetDocument> => typesetText(bytes),
  docx: ({ bytes }: File): Promise<TypesetDocument> => typesetDocx(bytes),
  xlsx: async ({ bytes }: File): Promise<TypesetDocument> =>
    (await import('./sheets/typeset-workbook.ts')).typesetWorkbook(bytes),
  pptx: async ({ bytes }: File): Promise<TypesetDocument> =>
    (await import('./slides/typeset-slides.ts')).typesetSlides(bytes),
  eml: async ({ bytes }: File): Promise<TypesetDocument> =>
    (await import('./mail/typeset-message.ts')).typesetMessage(bytes, 'eml'),
  msg: async ({ bytes }: File): Promise<TypesetDocument> =>
    (await import('./mail/typeset-message.ts')).typesetMessage(bytes, 'msg'),
  heic: async ({ bytes }: File): Promise<Raster> => (await import('./images/heic.ts')).decodeHeic(bytes),
}

export type ConvertCalls = typeof calls

serveCalls(calls)
