import pLimit from 'p-limit'
import type { DocumentSettings } from '../settings.ts'
import { createPool, type Pool } from '../threads/pool.ts'
import type { Scan } from './correct-orientation.ts'
import { detectScanLanguages } from './detect-scan-language.ts'
import { getLanguageData } from './language-data.ts'
import { getMeanConfidence } from './read-line.ts'
import type { ScanContent } from './read-scan.ts'
import type { OcrCalls } from './worker.ts'

/** A scan is rendered only when a thread is about to be free, which bounds the images in memory. */
export type Ocr = {
  read(renderScan: () => Promise<Scan>): Promise<ScanContent>
  /** The direction of the text, if there is any. */
  detectAngle(renderScan: () => Promise<Scan>): Promise<number | undefined>
  close(): Promise<void>
}

/** Relative to the parser timeout. OCR of a dense poster on a slow core legitimately takes long. */
const TIMEOUT_MULTIPLIER = 10

export function createOcr({ ocrLanguages, ocrData, workers, pageSeconds }: DocumentSettings): Ocr {
  const pools = new Map<string, Promise<Pool<OcrCalls>>>()
  async function openPool(languages: string): Promise<Pool<OcrCalls>> {
    const files = languages.split('+').map(async (language) => [language, await getLanguageData(language, ocrData)])
    const data = Object.fromEntries(await Promise.all(files))
    return createPool({ script: 'ocr/worker', size: workers, timeoutSeconds: TIMEOUT_MULTIPLIER * pageSeconds, data })
  }
  function getPool(languages: string): Promise<Pool<OcrCalls>> {
    const pool = pools.get(languages) ?? openPool(languages)
    pools.set(languages, pool)
    // A detected language is optional, so its failed download isn't repeated for every page.
    if (languages === ocrLanguages) pool.catch(() => pools.delete(languages))
    return pool
  }

  /** With the default setting, a page that proves to be in another language is read again with that language's data. */
  async function readPage(renderScan: () => Promise<Scan>): ReturnType<Ocr['read']> {
    const content = await (await getPool(ocrLanguages)).run('read', await renderScan())
    const languages = ocrLanguages === 'eng' ? await detectScanLanguages(content.words) : undefined
    const pool = languages && (await getPool(languages).catch(() => undefined))
    if (!pool) return content
    const localized = await pool.run('read', await renderScan())
    return getMeanConfidence(localized.words) > getMeanConfidence(content.words) ? localized : content
  }

  const limit = pLimit(workers + 1)
  return {
    read: (renderScan) => limit(() => readPage(renderScan)),
    // An interactive request is waiting for this image, so it doesn't queue behind a document that is being indexed.
    detectAngle: async (renderScan) => (await getPool(ocrLanguages)).run('angle', await renderScan()),
    async close() {
      await Promise.allSettled(pools.values().map(async (pool) => (await pool).close()))
    },
  }
}
