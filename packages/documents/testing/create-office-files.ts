import { type WriteSheet, writeXlsx } from 'hucre/xlsx'
import pptxgenjs from 'pptxgenjs'

export type Presentation = pptxgenjs.default

export function createWorkbook(...sheets: WriteSheet[]): Promise<Uint8Array> {
  return writeXlsx({ sheets })
}

export async function createPresentation(addSlides: (presentation: Presentation) => void): Promise<Uint8Array> {
  // Its types describe a CommonJS module, and Node loads its ES module.
  const presentation = new (pptxgenjs as unknown as typeof pptxgenjs.default)()
  addSlides(presentation)
  return (await presentation.write({ outputType: 'uint8array' })) as Uint8Array
}
