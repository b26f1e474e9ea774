import { attempt, isEqual } from 'es-toolkit'
import { z } from 'zod'
import { decodeJson } from '../bytes.ts'
import type { Engine } from '../engine.ts'
import { PinpageError } from '../errors.ts'
import { documentIdSchema, getManifestKey } from './keys.ts'

export const FORMAT_VERSION = 1

const manifestSchema = z.object({
  format: z.literal(FORMAT_VERSION),
  id: documentIdSchema,
  name: z.string().optional(),
  indexedAt: z.iso.datetime(),
  pageCount: z.int().positive(),
  locked: z.boolean(),
  unreadablePages: z.array(z.int()),
  /** Scanned pages on which OCR failed. */
  illegiblePages: z.array(z.int()),
  /** An ISO 639-3 code, if the text is clearly not English. `und` is an unidentified language. */
  otherLanguage: z.string().optional(),
  warnings: z.array(z.string()),
  /** The fingerprint of the search index, which includes that of the pages. */
  recipe: z.string(),
})

const newerFormatSchema = z.object({ format: z.int().gt(FORMAT_VERSION) })

export type Manifest = z.infer<typeof manifestSchema>

/** Replaces the manifest until a deletion ends, so that an interrupted one can be finished. */
export const DELETION_MARKER = { deleted: true } as const

/** Undefined if the manifest is missing or corrupt. Indexing the source recreates it. */
export async function readManifest(
  id: string,
  engine: Pick<Engine, 'store' | 'tenant'>,
): Promise<Manifest | undefined> {
  const { manifest, formatError } = await readManifestState(id, engine)
  if (formatError) throw formatError
  return manifest
}

export type ManifestState = {
  manifest?: Manifest
  /** A deletion is in progress, or was interrupted. */
  isDeleted: boolean
  /** Set if a later release wrote the manifest. */
  formatError?: PinpageError
}

export async function readManifestState(
  id: string,
  { store, tenant }: Pick<Engine, 'store' | 'tenant'>,
): Promise<ManifestState> {
  const stored = await store.get(getManifestKey(tenant, id))
  const [, json] = attempt(() => stored && decodeJson(stored.bytes))
  const { data: newer } = newerFormatSchema.safeParse(json)
  if (!newer) return { manifest: manifestSchema.safeParse(json).data, isDeleted: isEqual(json, DELETION_MARKER) }
  const message = `The document is stored in format ${newer.format}, which needs a newer version of pinpage.`
  return { isDeleted: false, formatError: new PinpageError('unsupported_file', message) }
}
