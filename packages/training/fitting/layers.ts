import { nn, numpy as np } from '@jax-js/jax'
import type { Ops } from '../heads/networks.ts'
import type { Arrays } from './learner.ts'

/** Added to a logit, it masks that class out of a softmax. */
export const MASKED_LOGIT = -1e4

/** For traced code: each operation takes a reference to its inputs, so a value may be used twice. `batch.padding` marks unused rows. */
export function createArrayOps(parameters: Arrays, batch: Arrays): Ops<np.Array> {
  const [weight, bias] = ['weight', 'bias'].map((part) => (name: string) => parameters[`${name}.${part}`]!.ref)
  return {
    linear(x, name, outputs) {
      const product = np.matmul(x.ref.reshape([-1, x.shape.at(-1)!]), weight!(name).transpose())
      return product.add(bias!(name)).reshape([...x.shape.slice(0, -1), outputs])
    },
    norm(x, name) {
      const centred = x.ref.sub(x.ref.mean(-1, { keepdims: true }))
      const deviation = np.sqrt(np.square(centred.ref).mean(-1, { keepdims: true }).add(1e-5))
      return centred.div(deviation).mul(weight!(name)).add(bias!(name))
    },
    relu: (x) => nn.relu(x.ref),
    add: (a, b) => a.ref.add(b.ref),
    concat: (a, b) => np.concatenate([a.ref, b.ref], 2),
    transpose: (x) => x.ref.reshape([x.shape[0]!, 1, -1]),
    pool: (x, scores) => np.matmul(nn.softmax(batch.padding!.ref.add(scores?.ref ?? 0)), x.ref),
    dropout: (x, mask) => (batch[mask] ? x.ref.mul(batch[mask].ref) : x),
  }
}

/** The negative log of the softmax probability of the target classes. Both masks are added to the logits. */
export function computeListwiseLoss(logits: np.Array, validMask: np.Array, targetMask: np.Array): np.Array {
  return nn.logsumexp(logits.ref.add(validMask.ref), -1).sub(nn.logsumexp(logits.ref.add(targetMask.ref), -1))
}
