import { LAYOUT_VERSION } from './layout/analyse-layout.ts'
import type { DocumentSettings } from './settings.ts'

/** Increment it with any change to the extracted words or boxes, so that stored pages are recomputed. */
const EXTRACTION_VERSION = 4

// A page that timed out is stored as unreadable, so a new timeout must invalidate it.
type FingerprintSettings = Pick<DocumentSettings, 'ocrLanguages' | 'pageSeconds'>

export function getExtractorFingerprint({ ocrLanguages, pageSeconds }: FingerprintSettings): string {
  return `words${EXTRACTION_VERSION}-${ocrLanguages.replaceAll('+', '.')}-${pageSeconds}s`
}

export function getOpenerFingerprint(settings: FingerprintSettings): string {
  return `${getExtractorFingerprint(settings)}-layout${LAYOUT_VERSION}`
}
