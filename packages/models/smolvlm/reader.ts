import { createHash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import { createMatrix } from '../../core/matrix.ts'
import type { CallOptions } from '../../core/ports/encoders.ts'
import { createPageReading, generateTokens, type PageReader, scoreTokens, truncateAnswer } from '../generate.ts'
import { getFloats } from '../graph/session.ts'
import { createLazy } from '../lazy.ts'
import { bindSignal } from '../load.ts'
import { decodeImage, type Raster } from '../vision/raster.ts'
import { createImageFeeds } from '../vision/tower.ts'
import { createPromptDecoder, type PageKvCache, prefillPage } from './decoder.ts'
import { packFeatures, unpackFeatures } from './features.ts'
import { getTileSide, type SmolVlm } from './graphs.ts'
import { createPagePrompt, createQuestionPrompt, END_OF_TURN } from './prompt.ts'
import { splitIntoTiles } from './tiles.ts'

/** A tile with no darker pixel is blank. */
const MIN_BLANK_VALUE = 245

export function createPageReader(model: SmolVlm, cacheBytes: number): PageReader {
  const vision = model.config.vision_config
  const vectorsPerTile = getTileSide(model.config) ** 2
  const valuesPerTile = vectorsPerTile * model.config.text_config.hidden_size
  const size = vision.image_size

  const encodeTile = async (tile: Raster, callOptions?: CallOptions): Promise<Float32Array> =>
    getFloats((await model.run('tile', createImageFeeds(tile, vision), callOptions)).vectors)
  // All calls share this result, so no call's signal aborts it.
  const getBlankFeatures = createLazy(() =>
    encodeTile({ width: size, height: size, pixels: new Uint8ClampedArray(size * size * 3).fill(255) }),
  )

  const pages = new LRUCache<string, PageKvCache>({
    maxSize: Math.max(Math.floor(cacheBytes), 1),
    sizeCalculation: getByteLength,
  })
  // One page at a time, so that concurrent questions share the prefill, and memory stays bounded.
  const runExclusive = pLimit(1)
  const getPageKvCache = async (features: Uint8Array, callOptions?: CallOptions): Promise<PageKvCache> => {
    const key = createHash('sha256').update(features).digest('hex')
    const computeKvCache = async (): Promise<PageKvCache> => {
      const { vectors, ...grid } = unpackFeatures(features, valuesPerTile)
      const prompt = createPagePrompt(await model.tokenizer(), grid, vectorsPerTile)
      const page = await prefillPage(bindSignal(model, callOptions), prompt, vectors)
      pages.set(key, page)
      return page
    }
    return pages.get(key) ?? runExclusive(() => pages.get(key) ?? computeKvCache())
  }

  return {
    async encode(image, callOptions) {
      const { tiles, ...grid } = splitIntoTiles(await decodeImage(image), size)
      const rows: Float32Array[] = []
      for (const tile of tiles) {
        const isBlank = tile.pixels.every((value) => value >= MIN_BLANK_VALUE)
        rows.push(await (isBlank ? getBlankFeatures() : encodeTile(tile, callOptions)))
      }
      return packFeatures({ ...grid, vectors: createMatrix(rows, valuesPerTile).values })
    },
    async read(features, question, options = [], callOptions) {
      const tokenizer = await model.tokenizer()
      const answers = options.map((option) => truncateAnswer(tokenizer.encode(` ${option}`)))
      const decoder = await createPromptDecoder(
        bindSignal(model, callOptions),
        await getPageKvCache(features, callOptions),
        createQuestionPrompt(tokenizer, question),
        answers,
      )
      const endId = tokenizer.getControlId(END_OF_TURN)
      const generated = await generateTokens(decoder, endId)
      // SmolVLM ends every answer with a full stop, which is removed.
      const stop = tokenizer.encode('.')
      const ids = generated.ids.at(-1) === stop[0] ? generated.ids.slice(0, -1) : generated.ids
      const ratings = await Promise.all(answers.map((answer) => scoreTokens(decoder, answer, [...stop, endId])))
      return createPageReading(tokenizer.decode(generated.ids).replace(/\.\s*$/, ''), { ...generated, ids }, ratings)
    },
  }
}

function getByteLength({ tensors }: PageKvCache): number {
  return Object.values(tensors).reduce((sum, { data }) => sum + (data as Float32Array).byteLength, 0)
}
