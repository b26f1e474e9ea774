import { SCALE_WORD } from '../../../english/document-text.ts'
import { locatePage } from '../../../indexing/render-page.ts'
import type { Box, NumberedPage } from '../../../page.ts'
import type { PageReading } from '../../../ports/encoders.ts'
import { createFingerprint, loadOrComputeFeature } from '../../../storage/features.ts'
import { trimAnswer } from '../../../text/answer-text.ts'
import { compactText } from '../../../text/terms.ts'
import { getAnswerKey, isSameAnswer } from '../../../values/answer-key.ts'
import { locateSpan, type Proposal } from '../../candidate.ts'
import type { AskContext } from '../../context.ts'
import type { Query } from '../../query/query.ts'
import { alignText } from '../align-text.ts'
import type { ReaderContext } from '../reader.ts'

const TILE_PIXELS = 512
const MAX_RATED_CANDIDATES = 6
const MAX_RATED_LENGTH = 80
const MIN_LOG_PROBABILITY = -30

/** The page reader's own answer from `page`, or from a `region` of it, and its ratings of that page's text candidates. */
export async function readPageImage(
  context: ReaderContext & { page: NumberedPage; region?: Box },
): Promise<Proposal[]> {
  const { page, region, fusion, query, engine, signal } = context
  const features = await (region ? encodeRegion(page.number, region, context) : getPageFeatures(page.number, context))
  const rated = fusion.candidates
    .filter(({ kind, text }) => kind === 'span' && text.length <= MAX_RATED_LENGTH)
    .flatMap(({ proposals }) => proposals.find((proposal) => proposal.page.number === page.number) ?? [])
    .slice(0, MAX_RATED_CANDIDATES)
  const reading = await engine.encoders.readPage(
    { reader: engine.settings.pageReader, features, question: query.text, options: rated.map(({ text }) => text) },
    { signal },
  )
  const generated = proposeFromReading(reading, page, query)
  const maxLogProbability = Math.max(reading.logProbability, ...reading.ratings)
  const proposeRating = ({ span, text }: Proposal, logProbability: number): Proposal => ({
    kind: 'span',
    source: 'rating',
    page,
    span,
    text,
    score: Math.exp(logProbability),
    features: {
      logChance: Math.max(logProbability, MIN_LOG_PROBABILITY) / 10,
      behind: Math.log1p(maxLogProbability - logProbability),
      perLetter: Math.exp(logProbability / Math.sqrt(text.length)),
    },
  })
  return [
    ...generated,
    ...generated
      .filter((proposal) => proposal.features.asSaid)
      .map((proposal) => proposeRating(proposal, reading.logProbability)),
    ...rated.map((candidate, index) => proposeRating(candidate, reading.ratings[index]!)),
  ]
}

/** The page reader's encoding of a page, computed on first use and stored. */
async function getPageFeatures(pageNumber: number, { documents, engine, signal }: AskContext): Promise<Uint8Array> {
  const { document, page } = locatePage(documents.entries, pageNumber)
  const { pageReader: reader, lookPixels: longestEdge } = engine.settings
  const fingerprint = await createFingerprint(reader, (await engine.encoders.describe()).recipes[reader], longestEdge)
  return loadOrComputeFeature({ file: document.file, fingerprint, name: `page-${page}` }, engine, async () => {
    const reportProgress = (done: number): void =>
      engine.onProgress?.({ task: `Encoding the image of page ${pageNumber}`, done, total: 1, unit: 'pages' })
    reportProgress(0)
    const image = await documents.renderPage(pageNumber, { longestEdge, format: 'jpeg', upright: true })
    const features = await engine.encoders.encodePage({ reader, image }, { signal })
    reportProgress(1)
    return features
  })
}

/** A region is one tile, a tenth of a page's cost. It depends on the query, so its encoding is not stored. */
async function encodeRegion(
  pageNumber: number,
  region: Box,
  { documents, engine, signal }: AskContext,
): Promise<Uint8Array> {
  const image = await documents.renderPage(pageNumber, { longestEdge: TILE_PIXELS, format: 'jpeg', region })
  return engine.encoders.encodePage({ reader: engine.settings.pageReader, image }, { signal })
}

/** The generated answer in the page's spelling and, if OCR differs from it, in its own. */
export function proposeFromReading(reading: PageReading, page: NumberedPage, query: Query): Proposal[] {
  const text = removeAddedUnit(trimAnswer(reading.text), page, query)
  if (!compactText(text)) return []
  const alignment = alignText(text, page, query)
  const score = Math.exp(reading.meanLogProbability)
  const features = { mean: score, least: Math.exp(reading.leastLogProbability), likeness: alignment?.similarity ?? 0 }
  const generated: Proposal = {
    kind: 'span',
    source: 'look',
    page,
    span: alignment?.span,
    text,
    score,
    features: { ...features, asSaid: 1 },
  }
  if (!alignment) return [generated]
  const printed = { ...generated, ...locateSpan(page, alignment.span), features: { ...features, asPrinted: 1 } }
  if (isSameAnswer(getAnswerKey(text), getAnswerKey(printed.text)))
    return [{ ...printed, features: { ...printed.features, asSaid: 1 } }]
  // A text layer is exact, but OCR may be the source of the difference.
  return page.origin === 'text' ? [printed] : [printed, generated]
}

/** The page reader may add a unit from a header or the question, as in "12 kg" for a cell that contains only "12". */
function removeAddedUnit(text: string, page: NumberedPage, query: Query): string {
  const [, digits] = /^(\d[\d,.]*) \p{Ll}{1,8}$/u.exec(text) ?? []
  const isPrinted = (part: string): boolean => alignText(part, page, query)?.similarity === 1
  return digits && !isPrinted(text) && isPrinted(digits) && !SCALE_WORD.test(text) ? digits : text
}
