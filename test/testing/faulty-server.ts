// A server whose store calls fail, or kill the process, at random. Arguments: seed, failure rate, kill rate.

import { PinpageError } from '../../packages/core/errors.ts'
import type { Store } from '../../packages/core/ports/store.ts'
import { createLocalEngine } from '../../packages/local/engine.ts'
import { startServer } from '../../packages/local/server/server.ts'
import { createSeededRandom } from '../../packages/training/datasets/random.ts'

const [seed, failureRate, killRate] = process.argv.slice(2).map(Number) as [number, number, number]
const random = createSeededRandom(seed, 'faults')
const { engine, settings } = await createLocalEngine({ mode: 'fast', workers: 1, deadlineSeconds: 150 })
let isListening = false

function injectFault(isWrite: boolean) {
  if (!isListening) return
  // Only a write changes the state that a kill leaves.
  if (isWrite && random.bernoulli(killRate)) process.kill(process.pid, 'SIGKILL')
  if (random.bernoulli(failureRate)) throw new PinpageError('store_unavailable', 'An injected failure.')
}

/** A fault after the call is a lost response: the write has taken effect. */
async function callWithFaults<Result>(call: () => Promise<Result>, isWrite: boolean) {
  injectFault(isWrite)
  const result = await call()
  injectFault(isWrite)
  return result
}

const store: Store = {
  get: (...args) => callWithFaults(() => engine.store.get(...args), false),
  put: (...args) => callWithFaults(() => engine.store.put(...args), true),
  delete: (...args) => callWithFaults(() => engine.store.delete(...args), true),
  async *list(...args) {
    injectFault(false)
    yield* engine.store.list(...args)
  },
}
const { url } = await startServer({ engine: { ...engine, store }, settings })
isListening = true
console.log(`Listening on ${url}`)
