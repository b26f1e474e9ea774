// A model of one layer, under the one name whose files have no pin, so that a loopback hub can serve it.

import type { ModelDefinition } from '../files/built.ts'
import type { Graph, Weights } from '../graph/graph.ts'
import { applyLinear } from '../graph/linear.ts'
import { createSequenceTensor, getFloats } from '../graph/session.ts'
import { loadModel } from '../load.ts'
import type { ModelSettings } from '../settings.ts'
import { SEEDED_TOKENIZER } from './seeded-shapes.ts'
import { encodeSafetensors } from './seeded-weights.ts'

const WIDTH = 64

function defineGraph(graph: Graph, weights: Weights): void {
  graph.output('y', applyLinear(graph, graph.input('x', [1, 1, WIDTH]), { weight: weights('weight') }, 'float'))
}

export const TOY_MODEL: ModelDefinition<object, 'first' | 'second'> = {
  name: 'pix2struct',
  graphs: { first: defineGraph, second: defineGraph },
}

export function createToyFiles(value = 1) {
  const data = new Float32Array(WIDTH * WIDTH).fill(value / WIDTH)
  const weights = Buffer.concat(encodeSafetensors([{ name: 'weight', dtype: 'F32', shape: [WIDTH, WIDTH], data }]))
  return {
    'config.json': Buffer.from('{}'),
    'tokenizer.json': Buffer.from(JSON.stringify(SEEDED_TOKENIZER)),
    'model.safetensors': weights,
  }
}

/** Returns the model's distinct outputs, which equal the `value` passed to `createToyFiles`. */
export async function runToyModel(settings: ModelSettings): Promise<number[]> {
  const model = await loadModel(TOY_MODEL, { settings })
  const { y } = await model.run('second', {
    x: createSequenceTensor({ values: new Float32Array(WIDTH).fill(1), width: WIDTH }),
  })
  await model.close()
  return [...new Set(getFloats(y))]
}
