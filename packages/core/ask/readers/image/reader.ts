import { uniq } from 'es-toolkit'
import { isImagePage, type NumberedPage } from '../../../page.ts'
import type { Proposal } from '../../candidate.ts'
import { qualifyFeatureNames } from '../../features.ts'
import { type Reader, type ReaderContext, STAGE_COSTS } from '../reader.ts'
import { getCropRegion } from './crop-region.ts'
import { readPageImage } from './read-page-image.ts'

const THOROUGH_PAGE_COUNT = 3

/** Runs the page reader on the best page if that is an image. In mode `thorough`, always, and on any three pages. */
export const scanImageReader: Reader = {
  name: 'scan-image',
  cost: STAGE_COSTS.scanImage,
  sources: ['look', 'rating'],
  featureNames: [
    ...qualifyFeatureNames('look', 'mean least likeness asSaid asPrinted'),
    ...qualifyFeatureNames('rating', 'logChance behind perLetter'),
  ],
  isApplicable: ({ mode, isConfident }) => mode === 'thorough' || (mode === 'auto' && !isConfident),
  async proposeCandidates(context) {
    const isThorough = context.mode === 'thorough'
    const pages = await loadBestPages(context, isThorough ? THOROUGH_PAGE_COUNT : 1)
    return readPages(isThorough ? pages : pages.filter(isImagePage), context)
  },
}

/** Runs the page reader again on the region of a scanned page that best matches the query. */
export const imageCropReader: Reader = {
  ...scanImageReader,
  name: 'image-crop',
  cost: STAGE_COSTS.imageCrop,
  isApplicable: ({ mode, isConfident }) => mode === 'thorough' && !isConfident,
  async proposeCandidates(context) {
    const [page] = (await loadBestPages(context, 1)).filter(isImagePage)
    const region = page && getCropRegion(page, context.query)
    return region ? readPageImage({ ...context, page, region }) : []
  },
}

/** The last resort of mode `auto`: the page reader on the best page, unless it has already seen one. */
export const digitalImageReader: Reader = {
  ...scanImageReader,
  name: 'digital-image',
  cost: STAGE_COSTS.digitalImage,
  isApplicable: ({ mode, isConfident, proposals }) =>
    mode === 'auto' && !isConfident && !proposals.some(({ source }) => source === 'rating'),
  proposeCandidates: async (context) => readPages(await loadBestPages(context, 1), context),
}

/** The best candidate's page, then the best by retrieval. */
export function loadBestPages(
  { documents, retrieval, fusion }: Pick<ReaderContext, 'documents' | 'retrieval' | 'fusion'>,
  count: number,
): Promise<NumberedPage[]> {
  const pages = uniq([...fusion.candidates.slice(0, 1).map(({ page }) => page.number), ...retrieval.pages])
  const readablePages = pages.filter((page) => !documents.getPageSummary(page).unreadable)
  return Promise.all(readablePages.slice(0, count).map(documents.loadPage))
}

async function readPages(pages: readonly NumberedPage[], context: ReaderContext): Promise<Proposal[]> {
  const proposals: Proposal[] = []
  for (const page of pages) proposals.push(...(await readPageImage({ ...context, page })))
  return proposals
}
