// Each head, written once over a few operations that fitting and the ONNX export both supply.
// Every value is [questions, rows, width]. The published layers keep the names that they have in their checkpoints.

export type Ops<T> = {
  linear(x: T, name: string, outputs: number): T
  norm(x: T, name: string): T
  relu(x: T): T
  add(a: T, b: T): T
  /** Concatenates along the last axis. */
  concat(a: T, b: T): T
  /** [questions, rows, 1] to [questions, 1, rows]. */
  transpose(x: T): T
  /** The mean row, weighted by the softmax of a row of `scores` where they are given. */
  pool(x: T, scores?: T): T
  /** Dropout by the batch's mask of that name, while fitting. */
  dropout(x: T, mask: string): T
}

/** A whole head, from its graph's inputs to its logits. */
export type Network = <T>(ops: Ops<T>, inputs: Record<'features' | 'question' | 'pages', T>) => T

export const WIDTHS = { ranking: 16, evidence: 64, joined: 32, narrowTrunk: 32, publishedTrunk: 256 }

/** A logit for each passage. */
export function applyRankingHead<T>(ops: Ops<T>, features: T): T {
  const hidden = ops.relu(ops.linear(features, 'hidden', WIDTHS.ranking))
  return ops.transpose(ops.add(ops.linear(hidden, 'score', 1), ops.linear(features, 'direct', 1)))
}

/** The published fusion head: the logit that the question is unanswerable. */
export function applyCrossAttentionHead<T>(ops: Ops<T>, question: T, page: T): T {
  return applyClassifier(ops, applyTrunk(ops, question, page, WIDTHS.publishedTrunk), 'classifier', 256)
}

/** The older published head, and the baseline of the newer. */
export function applyConcatenationHead<T>(ops: Ops<T>, question: T, page: T): T {
  return applyClassifier(ops, ops.concat(page, question), 'net', 512)
}

/** What the question's and the pages' vectors add to the fusion head, a row for each page. */
export function applyNarrowTrunk<T>(ops: Ops<T>, question: T, pages: T): T {
  return ops.linear(
    ops.dropout(applyTrunk(ops, question, pages, WIDTHS.narrowTrunk), 'trunkMask'),
    'vectors',
    WIDTHS.joined,
  )
}

/** A logit for each candidate, then for `absent` and `missed`. `vectors` is the narrow trunk's row for each. */
export function applyFusionHead<T>(ops: Ops<T>, evidence: T, vectors?: T): T {
  const projected = ops.relu(ops.linear(ops.dropout(evidence, 'evidenceMask'), 'evidence', WIDTHS.evidence))
  const mixed = ops.linear(ops.dropout(projected, 'hiddenMask'), 'joined', WIDTHS.joined)
  const hidden = ops.relu(vectors ? ops.add(mixed, vectors) : mixed)
  const candidates = ops.transpose(ops.linear(hidden, 'candidate', 1))
  const summary = ops.concat(ops.pool(hidden, candidates), ops.pool(hidden))
  return ops.concat(candidates, ops.linear(ops.relu(ops.linear(summary, 'summary', WIDTHS.joined)), 'none', 2))
}

export function createNetwork(kind: 'ranking' | 'fusion', hasTrunk = false): Network {
  if (kind === 'ranking') return (ops, { features }) => applyRankingHead(ops, features)
  return (ops, { features, question, pages }) =>
    applyFusionHead(ops, features, hasTrunk ? applyNarrowTrunk(ops, question, pages) : undefined)
}

function applyTrunk<T>(ops: Ops<T>, question: T, pages: T, width: number): T {
  const [text, image] = [ops.linear(question, 'text_proj', width), ops.linear(pages, 'image_proj', width)]
  // An attention over one key gives that key's value, whatever the query.
  const attend = (name: string, other: T): T =>
    ops.linear(ops.linear(other, `${name}.v_proj`, width), `${name}.out_proj`, width)
  return ops.concat(
    ops.norm(ops.add(text, attend('text_to_image_attn', image)), 'norm_text'),
    ops.norm(ops.add(image, attend('image_to_text_attn', text)), 'norm_image'),
  )
}

function applyClassifier<T>(ops: Ops<T>, x: T, name: string, width: number): T {
  const first = ops.relu(ops.linear(x, `${name}.0`, width))
  return ops.linear(ops.relu(ops.linear(first, `${name}.2`, 128)), `${name}.4`, 1)
}
