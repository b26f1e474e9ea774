import { availableParallelism } from 'node:os'
import { z } from 'zod'

export const documentSettings = z.object({
  ocrLanguages: z
    .string()
    .trim()
    .toLowerCase()
    .regex(/^[a-z_]+([\s+,]+[a-z_]+)*$/, "Expected Tesseract's language codes, such as eng or eng+deu")
    .transform((codes) => codes.replace(/[\s+,]+/g, '+'))
    .default('eng')
    .describe('The languages that OCR reads, such as eng+deu. The data of each is downloaded on first need.'),
  ocrData: z.string().optional().describe('The directory for downloaded OCR data.'),
  workers: z.coerce
    .number()
    .int()
    .min(1)
    .default(availableParallelism())
    .describe('How many pages are parsed or read by OCR at once. One for each core by default.'),
  pageSeconds: z.coerce
    .number()
    .int()
    .min(1)
    .default(60)
    .describe('The parser timeout for one page, in seconds. A page that exceeds it is unreadable.'),
})

export type DocumentSettings = z.infer<typeof documentSettings>
