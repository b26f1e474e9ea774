import { getRowCount, type Matrix } from '../../core/matrix.ts'
import {
  createPageReading,
  type Decoder,
  generateTokens,
  type PageReader,
  scoreTokens,
  truncateAnswer,
} from '../generate.ts'
import { createIdTensor, createSequenceTensor, getFloats } from '../graph/session.ts'
import { bindSignal } from '../load.ts'
import { createDecoder, createStepRunner, END_ID } from '../t5/step-runner.ts'
import { decodeImage, type Raster } from '../vision/raster.ts'
import { drawBanner } from './banner.ts'
import { getDecoderShape, type Pix2Struct } from './graphs.ts'
import { createPatches } from './patches.ts'

export function createPageReader(model: Pix2Struct): PageReader {
  return {
    // The question is drawn into the image, so there are no question-independent features.
    async encode(image) {
      await decodeImage(image)
      return image
    },
    async read(image, question, options = [], callOptions) {
      const abortable = bindSignal(model, callOptions)
      const tokenizer = await model.tokenizer()
      const decoder = await createPageDecoder(abortable, await computePageStates(abortable, question, image))
      const generated = await generateTokens(decoder, END_ID)
      const answers = options.map((option) => truncateAnswer(tokenizer.encode(option)))
      const ratings = await Promise.all(answers.map((answer) => scoreTokens(decoder, answer, [END_ID])))
      return createPageReading(tokenizer.decode(generated.ids), generated, ratings)
    },
  }
}

/** The encoder's last hidden state: a row for each patch, and none for padding. */
export async function computePageStates(model: Pix2Struct, question: string, image: Uint8Array): Promise<Matrix> {
  return runEncoder(model, await drawBanner(question), await decodeImage(image))
}

export async function runEncoder(model: Pix2Struct, banner: Raster, page: Raster): Promise<Matrix> {
  const patches = createPatches(banner, page)
  const indices = Array.from({ length: getRowCount(patches) }, (_, index) => index)
  const { hidden } = await model.run('encoder', {
    patches: createSequenceTensor(patches),
    rows: createIdTensor(indices.map((index) => Math.floor(index / patches.columns) + 1)),
    columns: createIdTensor(indices.map((index) => (index % patches.columns) + 1)),
  })
  return { values: getFloats(hidden), width: hidden!.dims[2]! }
}

export async function createPageDecoder(model: Pix2Struct, states: Matrix): Promise<Decoder> {
  const pageKvCache = await model.run('memory', { hidden: createSequenceTensor(states) })
  return createDecoder(createStepRunner(model, getDecoderShape(model.config), pageKvCache))
}
