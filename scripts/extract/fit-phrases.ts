import { readFile } from 'node:fs/promises'
import { range, uniq } from 'es-toolkit'
import type { EngineContext } from '../../packages/core/ask/context.ts'
import { embedPhrases } from '../../packages/core/ask/query/embed-phrases.ts'
import {
  createPhraseEncoder,
  listNgrams,
  type PhraseWeights,
  TAGS,
} from '../../packages/core/extract/phrase-encoder.ts'
import { dot, softmax } from '../../packages/core/matrix.ts'
import { createSeededRandom, type Random } from '../../packages/training/datasets/random.ts'

/** Phrases that name the same thing. A phrase such as "date" is in several groups. */
type Group = { tags: string[]; phrases: string[] }

const WIDTH = 48
const EPOCHS = 30
const LOGIT_SCALE = 10
// Dropping n-grams imitates unseen spellings, and dropping a vector teaches the tags to work without it.
const NGRAM_DROPOUT = 0.2
const VECTOR_DROPOUT = 0.3

/** The gradients are sparse, which the array library doesn't support, so both fits are plain SGD. */
export async function fitPhraseEncoder(context: EngineContext): Promise<PhraseWeights> {
  const text = await readFile(new URL('labels/phrases.txt', import.meta.url), 'utf8')
  const groups = text
    .trim()
    .split('\n')
    .map((line): Group => {
      const [tags = '', phrases = ''] = line.toLowerCase().split(': ')
      return { tags: tags.split(' '), phrases: phrases.split('; ') }
    })
  const random = createSeededRandom('phrases')
  const embeddings = fitEmbeddings(groups, random)
  const rows = [...embeddings.values()]
  const scale = 127 / Math.max(...rows.map((row) => Math.max(...row.map(Math.abs))))
  const values = Int8Array.from(rows.flatMap((row) => [...row].map((value) => Math.round(value * scale))))
  const weights = {
    width: WIDTH,
    ngrams: [...embeddings.keys()].join(' '),
    embeddings: new Uint8Array(values.buffer).toBase64(),
    tags: [],
  }
  const { encode } = createPhraseEncoder(weights)
  const dense = await embedPhrases(
    groups.flatMap(({ phrases }) => phrases),
    context,
  )
  // "Subtotal" may also head a column, but as a row's label it is always a summary.
  const summaries = new Set(groups.flatMap(({ tags, phrases }) => (tags.includes('summary') ? phrases : [])))
  const examples = groups.flatMap(({ tags, phrases }) =>
    phrases.map((phrase) => ({
      tags: summaries.has(phrase) ? [...tags, 'summary'] : tags,
      fitted: encode(phrase),
      dense: dense.get(phrase)!,
    })),
  )
  return { ...weights, tags: TAGS.map((tag) => fitTag(tag, examples, random)) }
}

/** Classifies each phrase into its group, by the cosine between the sum of its n-grams and the group's vector. */
function fitEmbeddings(groups: readonly Group[], random: Random): Map<string, Float32Array> {
  const createVector = (bound: number): Float32Array =>
    Float32Array.from({ length: WIDTH }, () => (2 * random.next() - 1) * bound)
  const examples = groups.flatMap(({ phrases }, group) => phrases.map((text) => ({ group, ngrams: listNgrams(text) })))
  const embeddings = new Map(uniq(examples.flatMap(({ ngrams }) => ngrams)).map((ngram) => [ngram, createVector(0.02)]))
  const centres = groups.map(() => normalize(createVector(1)))
  for (const epoch of range(EPOCHS)) {
    const rate = 0.05 * (1 - epoch / EPOCHS)
    for (const { group, ngrams } of random.shuffle(examples)) {
      const rows = ngrams.filter(() => !random.bernoulli(NGRAM_DROPOUT)).map((ngram) => embeddings.get(ngram)!)
      if (rows.length === 0) continue
      const vector = new Float32Array(WIDTH)
      for (const row of rows) addScaled(vector, row, 1)
      const length = Math.sqrt(dot(vector, vector))
      normalize(vector)
      const gradient = new Float32Array(WIDTH)
      for (const [index, probability] of softmax(
        centres.map((centre) => LOGIT_SCALE * dot(centre, vector)),
      ).entries()) {
        const error = LOGIT_SCALE * (probability - Number(index === group))
        if (Math.abs(error) < 1e-2) continue
        addScaled(gradient, centres[index]!, error)
        normalize(addScaled(centres[index]!, vector, (-rate * error) / LOGIT_SCALE))
      }
      addScaled(gradient, vector, -dot(gradient, vector))
      for (const row of rows) addScaled(row, gradient, -rate / Math.max(1, length) / Math.sqrt(rows.length))
    }
  }
  return embeddings
}

function fitTag(
  tag: string,
  examples: readonly { tags: string[]; fitted: Float32Array; dense: Float32Array }[],
  random: Random,
): PhraseWeights['tags'][number] {
  const weights = { fitted: new Float32Array(WIDTH), dense: new Float32Array(examples[0]!.dense.length) }
  let bias = -2
  for (const epoch of range(EPOCHS)) {
    const rate = 0.5 * (1 - epoch / EPOCHS)
    for (const example of random.shuffle(examples)) {
      const draw = random.next()
      const inputs = (['fitted', 'dense'] as const).filter((_, index) => Math.floor(draw / VECTOR_DROPOUT) !== index)
      const logit = inputs.reduce((sum, name) => sum + dot(weights[name], example[name]), bias)
      const error = 1 / (1 + Math.exp(-logit)) - Number(example.tags.includes(tag))
      for (const name of inputs) addScaled(weights[name], example[name], -rate * error)
      bias -= (rate * error) / 10
    }
  }
  const toNumbers = (values: Float32Array): number[] => Array.from(values, (value) => Number(value.toFixed(2)))
  return { fitted: toNumbers(weights.fitted), dense: toNumbers(weights.dense), bias: Number(bias.toFixed(2)) }
}

function addScaled(target: Float32Array, source: Float32Array, factor: number): Float32Array {
  for (let index = 0; index < target.length; index++) target[index]! += factor * source[index]!
  return target
}

function normalize(vector: Float32Array): Float32Array {
  return addScaled(vector, vector, 1 / Math.sqrt(dot(vector, vector)) - 1)
}
