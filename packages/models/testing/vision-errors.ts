// Runs each vision model on the test page's image file, and compares its output with Transformers'.

import { MODEL_DEFINITIONS } from '../definitions.ts'
import { generateTokens } from '../generate.ts'
import { loadModel } from '../load.ts'
import { openModels } from '../models.ts'
import { createPageDecoder, runEncoder } from '../pix2struct/reader.ts'
import type { ModelSettings } from '../settings.ts'
import { unpackFeatures } from '../smolvlm/features.ts'
import { END_ID } from '../t5/step-runner.ts'
import { decodeImage } from '../vision/raster.ts'
import { computeMaxDifference, computeRelativeError, readFixture, readReference } from './reference.ts'

const image = readFixture('page.png')

export async function compareSmolVlm(settings: ModelSettings, name: string) {
  const { question, smolvlm: expected } = readReference(name)
  const models = openModels({ settings })
  const features = await models.encodePage({ reader: 'smolvlm', image })
  const reading = await models.readPage({ reader: 'smolvlm', features, question })
  await models.close()
  const { vectors } = unpackFeatures(features, expected.vectors.length / 5)
  const textLogProbabilities = expected.logProbabilities.slice(
    0,
    expected.ids.length - Number(expected.text.endsWith('.')),
  )
  return {
    vectors: computeRelativeError(vectors, expected.vectors),
    text: reading.text,
    expectedText: expected.text.replace(/\.$/, '').trim(),
    logProbabilities: computeMaxDifference(
      [reading.meanLogProbability, reading.leastLogProbability],
      [
        textLogProbabilities.reduce((sum: number, value: number) => sum + value) / textLogProbabilities.length,
        Math.min(...textLogProbabilities),
      ],
    ),
  }
}

export async function compareSiglip(settings: ModelSettings, name: string) {
  const { question, siglip: expected } = readReference(name)
  const models = openModels({ settings })
  const errors = {
    page: computeRelativeError(await models.embedPage({ image }), expected.page),
    question: computeRelativeError(await models.embedPageQuestion({ question }), expected.question),
  }
  await models.close()
  return errors
}

/** Uses Pillow's rendering of the question, because rasterisers differ at the pixel level. */
export async function comparePix2Struct(settings: ModelSettings, name: string) {
  const expected = readReference(name).pix2struct
  const model = await loadModel(MODEL_DEFINITIONS.pix2struct, { settings })
  const states = await runEncoder(model, await decodeImage(readFixture('banner-0.png')), await decodeImage(image))
  const { ids, logProbabilities } = await generateTokens(await createPageDecoder(model, states), END_ID)
  await model.close()
  return {
    states: computeRelativeError(states.values, expected.states),
    ids,
    expectedIds: expected.ids,
    firstLogProbability: Math.abs(logProbabilities[0]! - expected.logProbabilities[0]),
    logProbabilities: computeMaxDifference(logProbabilities, expected.logProbabilities),
  }
}
