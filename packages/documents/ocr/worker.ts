import { workerData } from 'node:worker_threads'
import { serveCalls } from '../threads/serve-calls.ts'
import { correctOrientation, type Scan } from './correct-orientation.ts'
import { readScan, type ScanContent } from './read-scan.ts'
import { rectifyPhoto } from './rectify-photo.ts'
import { type LineReader, loadTesseract } from './tesseract.ts'

let reader: LineReader | undefined

async function loadReader(): Promise<LineReader> {
  reader ??= await loadTesseract(workerData)
  return reader
}

const calls = {
  async read(photo: Scan): Promise<ScanContent> {
    const { scan, anchorWord } = rectifyPhoto(photo)
    const { words, rules } = await readScan(scan, loadReader)
    // The rules of a photo taken at an angle are not parallel to its axes.
    return { words: words.map(anchorWord), rules: scan === photo ? rules : [] }
  },
  angle: async (scan: Scan): Promise<number | undefined> =>
    (await correctOrientation(rectifyPhoto(scan).scan, loadReader))?.angle,
}

export type OcrCalls = typeof calls

serveCalls(calls)
