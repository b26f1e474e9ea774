import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import type { DocumentEntry } from './document-entry.ts'
import { callApi } from './session.ts'

// Each size is a separate render on the server, so there are few.
const SIZES = [1100, 1600, 2400]
const MAX_CACHED_IMAGES = 80

const cache = new LRUCache<string, Blob>({ max: MAX_CACHED_IMAGES })
const limit = pLimit(3)

/** `longestEdge` is in CSS pixels, and the result in device pixels. */
export function selectImageSize(longestEdge: number): number {
  return SIZES.find((size) => size >= longestEdge * devicePixelRatio) ?? SIZES.at(-1)!
}

/** The image is already decoded, so that inserting it doesn't block scrolling. */
export async function loadPageImage(
  entry: DocumentEntry,
  page: number,
  size: number,
  signal: AbortSignal,
): Promise<HTMLImageElement> {
  const { id } = entry.info!
  const key = `${id}/${page}/${size}`
  const blob =
    cache.get(key) ??
    (await limit(() => {
      signal.throwIfAborted()
      return callApi((client) => client.pageImage(id, page, { size, password: entry.password, signal }), entry)
    }))
  cache.set(key, blob)
  const image = Object.assign(new Image(), { src: URL.createObjectURL(blob), alt: `Page ${page}`, draggable: false })
  await image.decode().finally(() => URL.revokeObjectURL(image.src))
  signal.throwIfAborted()
  return image
}
