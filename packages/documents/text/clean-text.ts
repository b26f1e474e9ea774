import { stripVTControlCharacters } from 'node:util'

/** A log has colour codes, an export has padding, and a no-break space would break Markdown syntax. */
export function cleanText(text: string): string {
  return normaliseText(
    stripVTControlCharacters(text)
      .replace(/\r\n?/g, '\n')
      .replace(/[^\P{Cc}\s]/gu, '')
      .replaceAll('\u00A0', ' '),
  )
}

export function normaliseText(text: string): string {
  return text
    .replace(/[\u00AD\u200B\uFEFF]/g, '')
    .replace(/[\uFB00-\uFB06]/g, (ligature) => ligature.normalize('NFKC'))
    .normalize('NFC')
}
