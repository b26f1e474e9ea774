import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import pLimit from 'p-limit'
import type { CallOptions } from '../core/ports/encoders.ts'
import { type ModelContext, type ModelDefinition, readJson, TOKENIZER_FILE } from './files/built.ts'
import { ensureBuilt } from './files/ensure-built.ts'
import { getPrecision } from './files/fingerprint.ts'
import { type Graph, getFloatType } from './graph/graph.ts'
import { openSession, runSession, type Session, type Tensors } from './graph/session.ts'
import { createLazy, type Lazy } from './lazy.ts'
import { createTokenizer, type TextTokenizer } from './text/tokenizer.ts'

/** Each graph loads on first use, so that encoding a page doesn't load the decoder. */
export type LoadedModel<Config, Part extends string> = {
  config: Config
  float: Graph['float']
  tokenizer: Lazy<TextTokenizer>
  run(part: Part, feeds: Tensors, options?: CallOptions): Promise<Tensors>
  close(): Promise<void>
}

/** Runs block the thread, so they are serial in any case. In this queue, an aborted run can still be dropped. */
const enqueueRun = pLimit(1)

export async function loadModel<Config, Part extends string>(
  definition: ModelDefinition<Config, Part>,
  context: ModelContext,
): Promise<LoadedModel<Config, Part>> {
  const directory = await ensureBuilt(definition, context)
  const createLazySession = (part: string): Lazy<Session> =>
    createLazy(() => openSession(join(directory, `${part}.onnx`), context.settings))
  const sessions = new Map(Object.keys(definition.graphs).map((part) => [part, createLazySession(part)]))
  return {
    config: await readJson(directory, 'config.json'),
    float: getFloatType(getPrecision(context.settings)),
    tokenizer: createLazy(async () => createTokenizer(await readJson(directory, TOKENIZER_FILE))),
    async run(part, feeds, { signal } = {}) {
      const session = await sessions.get(part)!()
      return enqueueRun(async () => {
        // The event loop polls here, and delivers any abort message that arrived during the previous run.
        await setImmediate()
        signal?.throwIfAborted()
        return runSession(session, feeds)
      })
    },
    async close() {
      for (const session of sessions.values()) await (await session.take())?.release()
    },
  }
}

/** Returns a view of `model` whose runs reject with `signal.reason` once `signal` is aborted. */
export function bindSignal<Config, Part extends string>(
  model: LoadedModel<Config, Part>,
  options?: CallOptions,
): LoadedModel<Config, Part> {
  return { ...model, run: (part, feeds) => model.run(part, feeds, options) }
}
