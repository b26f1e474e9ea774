import { createHash } from 'node:crypto'
import { readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { PinpageError } from '../../core/errors.ts'
import { PAPER_SCORER } from '../../core/head-settings.ts'
import type { ModelContext } from '../files/built.ts'
import { downloadFile } from '../files/download.ts'
import { withLock } from '../files/lock.ts'
import { MAX_CHECKPOINT_BYTES, readCheckpoint } from './checkpoint.ts'
import { PUBLISHED_DESIGN } from './design.ts'
import { convertScorer } from './graph.ts'

const LABEL = "the paper's scorer checkpoint"

/** Returns the paper's scorer as a graph. The checkpoint is downloaded once and verified on every use. */
export async function loadPaperScorer({ settings, onProgress }: ModelContext): Promise<Uint8Array> {
  const url = new URL(settings.scorerUrl ?? PAPER_SCORER.url)
  const blob = /^#[0-9a-f]{40}$/i.test(url.hash) ? url.hash.slice(1).toLowerCase() : PAPER_SCORER.blob
  const path = join(settings.models, 'downloads', `paper-scorer-${blob.slice(0, 8)}`, 'checkpoint')
  const readPinned = async (): Promise<Uint8Array | undefined> => {
    const bytes = await readFile(path).catch(() => undefined)
    return bytes && computeGitBlobId(bytes) === blob ? bytes : undefined
  }
  const fetchPinned = async (): Promise<Uint8Array> => {
    const onBytes = (done: number, total: number): void => {
      if (done > MAX_CHECKPOINT_BYTES) throw new PinpageError('model_missing', 'it is far too large')
      onProgress?.({ task: `Downloading ${LABEL}`, done, total, unit: 'bytes' })
    }
    await downloadFile({ url: url.href, path, onBytes }).catch((error) => {
      throw error instanceof PinpageError ? createDownloadError(error, url) : error
    })
    const bytes = await readPinned()
    if (bytes) return bytes
    await rm(path, { force: true })
    throw createDownloadError(new PinpageError('model_missing', 'its bytes do not match the pinned checksum'), url)
  }
  const bytes = (await readPinned()) ?? (await withLock(path, async () => (await readPinned()) ?? fetchPinned()))
  return convertScorer(readCheckpoint(bytes, LABEL), PUBLISHED_DESIGN, LABEL)
}

function computeGitBlobId(bytes: Uint8Array): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex')
}

function createDownloadError(cause: PinpageError, { host }: URL): PinpageError {
  const reason = cause.cause instanceof Response ? `it answered ${cause.cause.status}` : cause.message
  const hint =
    'get scoring_pix2struct.model.ANLS0.6199 from github.com/leitro/SelfAttnScoring-MPDocVQA, ' +
    'run `pinpage import FILE --out DIR` and set PINPAGE_HEADS=DIR'
  const message = `Could not download ${LABEL} from ${host}: ${reason}. To supply it yourself, ${hint}.`
  return new PinpageError(cause.code, message, { cause })
}
