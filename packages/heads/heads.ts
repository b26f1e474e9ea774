import type { InferenceSession, Tensor } from 'onnxruntime-web/wasm'
import { getErrorMessage, PinpageError } from '../core/errors.ts'
import { getRowCount, type Matrix, softmax } from '../core/matrix.ts'
import { TEXT_VECTOR_WIDTH } from '../core/ports/encoders.ts'
import type { FusionOutput, Heads } from '../core/ports/heads.ts'
import { decodeFeatureInputName, type HeadFile } from './files.ts'

/** The part of ONNX Runtime that its wasm and native builds share. */
export type Runtime = { InferenceSession: Pick<typeof InferenceSession, 'create'>; Tensor: typeof Tensor }

export type HeadSources = {
  /** Called when a head is first needed. */
  runtime(): Promise<Runtime>
  /** Rejects with the code `model_missing` if there is no such file. */
  load(file: HeadFile): Promise<Uint8Array>
}

type Inputs = { features?: Matrix; names?: readonly string[]; question?: Matrix; pages?: Matrix }
type Head = (inputs: Inputs) => Promise<Float32Array>

const SESSION_OPTIONS = { intraOpNumThreads: 1, graphOptimizationLevel: 'basic', logSeverityLevel: 4 } as const

export function createHeads(sources: HeadSources): Heads {
  const sessions = new Map<HeadFile, Promise<Head>>()
  async function runHead(file: HeadFile, inputs: Inputs): Promise<Float32Array> {
    const pendingHead = sessions.get(file) ?? openHead(file, sources)
    sessions.set(file, pendingHead)
    pendingHead.catch(() => sessions.delete(file))
    return (await pendingHead)(inputs)
  }

  return {
    classify: (ngrams) => runHead('kind.onnx', { question: toRowMatrix(ngrams) }),
    rankCalculations: (input) => runHead('calculation.onnx', input),
    async rank({ set, features, names }) {
      return features.values.length === 0 ? new Float32Array() : runHead(`ranking-${set}.onnx`, { features, names })
    },
    async fuse({ set, question, pages, evidence, names }) {
      return toFusionOutput(
        await runHead(`fusion-${set}.onnx`, { features: evidence, names, question: toRowMatrix(question), pages }),
      )
    },
    async unanswerable({ question, page }) {
      const [logit] = await runHead('published.onnx', { question: toRowMatrix(question), pages: toRowMatrix(page) })
      return 1 / (1 + Math.exp(-logit!))
    },
  }
}

export function toFusionOutput(logits: Iterable<number>): FusionOutput {
  const probabilities = softmax(logits)
  return { candidates: probabilities.slice(0, -2), absent: probabilities.at(-2)!, missed: probabilities.at(-1)! }
}

/** Loads the head that serves as `file`: `fusion-text.onnx` replaces a missing `fusion-sight.onnx`. */
export async function resolveHead(
  file: HeadFile,
  load: HeadSources['load'],
): Promise<{ file: HeadFile; bytes: Uint8Array }> {
  try {
    return { file, bytes: await load(file) }
  } catch (error) {
    if (file !== 'fusion-sight.onnx' || !(error instanceof PinpageError && error.code === 'model_missing')) throw error
    return resolveHead('fusion-text.onnx', load)
  }
}

async function openHead(requestedFile: HeadFile, sources: HeadSources): Promise<Head> {
  const [runtime, { file, bytes }] = await Promise.all([sources.runtime(), resolveHead(requestedFile, sources.load)])
  const throwUnusable = (cause: unknown): never => {
    throw createUnusableHeadError(file, getErrorMessage(cause).split('\n')[0]!)
  }
  const session = await runtime.InferenceSession.create(bytes, SESSION_OPTIONS).catch(throwUnusable)
  const inputSpecs = session.inputNames.map((name) => ({ name, columns: decodeFeatureInputName(name) }))

  return async (requestedInputs) => {
    const inputs = file === requestedFile ? requestedInputs : withZeroTextVectors(requestedInputs)
    const feeds = inputSpecs.map(({ name, columns }) => {
      const rows =
        columns && inputs.features ? selectColumns(file, columns, inputs) : inputs[name as 'question' | 'pages']
      if (!rows) throw createUnusableHeadError(file, 'it is another kind of head')
      return [name, new runtime.Tensor('float32', rows.values, [1, getRowCount(rows), rows.width])]
    })
    const { logits } = await session.run(Object.fromEntries(feeds), ['logits']).catch(throwUnusable)
    return logits!.data as Float32Array
  }
}

/** A `text` head's trunk cannot use SigLIP's page vectors. */
function withZeroTextVectors(inputs: Inputs): Inputs {
  const values = new Float32Array(getRowCount(inputs.pages!) * TEXT_VECTOR_WIDTH)
  return { ...inputs, pages: { values, width: TEXT_VECTOR_WIDTH } }
}

/** Selects the `expectedNames` columns, in that order. */
function selectColumns(file: HeadFile, expectedNames: readonly string[], { features, names = [] }: Inputs): Matrix {
  const columns = expectedNames.map((name) => names.indexOf(name))
  if (columns.includes(-1)) {
    throw createUnusableHeadError(
      file,
      `it was fitted on the feature "${expectedNames[columns.indexOf(-1)]}", which this version lacks`,
    )
  }
  const values = new Float32Array(getRowCount(features!) * columns.length)
  for (let index = 0, row = 0; index < values.length; row += features!.width) {
    for (const column of columns) values[index++] = features!.values[row + column]!
  }
  return { values, width: columns.length }
}

function toRowMatrix(values: Float32Array): Matrix {
  return { values, width: values.length }
}

function createUnusableHeadError(file: HeadFile, reason: string): PinpageError {
  const message = `The head ${file} can't be used: ${reason.replace(/\.$/, '')}. Fit it again with pinpage train.`
  return new PinpageError('model_missing', message)
}
