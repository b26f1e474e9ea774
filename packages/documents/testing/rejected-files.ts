import { crc32, gzipSync } from 'node:zlib'
import { unzipSync, zipSync } from 'fflate'
import { PDFDocument } from 'pdf-lib'
import sharp from 'sharp'
import type { ErrorCode } from '../../core/errors.ts'
import { LIMITS } from '../../core/limits.ts'
import { DOCUMENT_LIMITS } from '../limits.ts'
import { createTestPdf } from './create-pdf.ts'
import { createScan } from './create-scan.ts'
import { INVOICE, readFixture } from './invoice.ts'

type RejectedFile = [
  name: string,
  create: () => Uint8Array | string | Promise<Uint8Array>,
  code: ErrorCode,
  message: RegExp,
]

export const pdf = await createTestPdf([INVOICE, INVOICE])
export const png = await createScan(pdf, 1, 500)
const truncateToHalf = (bytes: Uint8Array): Uint8Array => bytes.subarray(0, bytes.length / 2)

async function createPngWithSize(width: number, height: number): Promise<Uint8Array> {
  const bytes = Buffer.from(png)
  bytes.writeUInt32BE(width, 16)
  bytes.writeUInt32BE(height, 20)
  bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29)
  return bytes
}

async function createBlankPdf(pages: number): Promise<Uint8Array> {
  const document = await PDFDocument.create()
  for (let page = 0; page < pages; page++) document.addPage()
  return document.save({ addDefaultPage: false, objectsPerTick: Number.POSITIVE_INFINITY })
}

function createOversizedDocx(): Uint8Array {
  const padding = new Uint8Array(DOCUMENT_LIMITS.textBytes)
  return zipSync({ ...unzipSync(readFixture('invoice.docx')), 'word/padding.xml': padding }, { level: 1 })
}

export const REJECTED_FILES: RejectedFile[] = [
  ['an empty file', () => '', 'empty_file', /empty/],
  ['white space', () => ' \r\n\n', 'empty_file', /no text/],
  ['half a PDF', () => truncateToHalf(pdf), 'damaged_file', /cut short/],
  ['a malformed PDF', () => '%PDF-1.7\nrubbish\nstartxref\n0\n%%EOF', 'damaged_file', /damaged/],
  ['half a PNG', () => truncateToHalf(png), 'damaged_file', /cut short/],
  ['half a JPEG', async () => truncateToHalf(await sharp(png).jpeg().toBuffer()), 'damaged_file', /cut short/],
  ['half a TIFF', async () => truncateToHalf(await sharp(png).tiff().toBuffer()), 'damaged_file', /cut short/],
  [
    'a TIFF that lacks its last page',
    async () =>
      (
        await sharp([png, png, png], { join: { animated: true } })
          .tiff()
          .toBuffer()
      ).subarray(0, -3000),
    'damaged_file',
    /cut short/,
  ],
  ['half a HEIC', () => truncateToHalf(readFixture('invoice.heic')), 'damaged_file', /cut short/],
  ['half a DOCX', () => truncateToHalf(readFixture('invoice.docx')), 'damaged_file', /cut short/],
  ['a locked PDF', () => readFixture('locked.pdf'), 'password_required', /password/],
  ['an archive', () => zipSync({ 'a.pdf': pdf }, { level: 0 }), 'unsupported_file', /ZIP.*reads PDF/],
  ['a gzipped PDF', () => gzipSync(pdf), 'unsupported_file', /GZ/],
  ['a web page', () => '<!DOCTYPE html><title>Sign in</title>', 'unsupported_file', /web page/],
  ['a web page in UTF-16', () => Buffer.from('\uFEFF<html><body>Hi', 'utf16le'), 'unsupported_file', /web page/],
  ['unknown bytes', () => Buffer.from([7, 0, 3, 200, 1, 1]), 'unsupported_file', /no known type/],
  ['too many pixels', () => createPngWithSize(20_000, 20_000), 'too_large', /400,000,000 pixels.*300,000,000/],
  ['too many pages', () => createBlankPdf(LIMITS.pages + 1), 'too_large', /10,001 pages.*10,000/],
  ['text of too many pages', () => 'a\f'.repeat(LIMITS.pages + 1), 'too_large', /10,000 pages/],
  ['a DOCX that decompresses past the limit', createOversizedDocx, 'too_large', /unpacked.*50,000,000/],
]
