import { parentPort } from 'node:worker_threads'
import { type ErrorCode, getErrorMessage, PinpageError } from '../../core/errors.ts'
import { DamagedPageError } from '../format.ts'

export type Calls = Record<string, (input: never) => unknown>
export type Request = { call: string; input: unknown }
export type Reply =
  | { kind: 'ready' }
  | { kind: 'done'; output: unknown; shouldRecycle: boolean }
  | { kind: 'rejected'; code: ErrorCode | 'damaged_page'; message: string }
  | { kind: 'crashed'; message: string }

/** The pixels of a raster, which can be transferred between threads without a copy. */
export function getTransferList(value: unknown): ArrayBuffer[] {
  const data = (value as { data?: unknown } | undefined)?.data
  const ownsBuffer = data instanceof Uint8Array && !Buffer.isBuffer(data) && data.buffer instanceof ArrayBuffer
  return ownsBuffer ? [data.buffer as ArrayBuffer] : []
}

/** Handles a pool's calls. WebAssembly memory never shrinks, so the thread is replaced once `shouldRecycle` returns true. */
export function serveCalls(calls: Calls, shouldRecycle = (): boolean => false): void {
  const port = parentPort!
  const postReply = (message: Reply, transfer: ArrayBuffer[] = []): void => port.postMessage(message, transfer)
  port.on('message', async ({ call, input }: Request) => {
    try {
      const output = await calls[call]!(input as never)
      postReply({ kind: 'done', output, shouldRecycle: shouldRecycle() }, getTransferList(output))
    } catch (error) {
      const message = getErrorMessage(error)
      if (error instanceof PinpageError) postReply({ kind: 'rejected', code: error.code, message })
      else if (error instanceof DamagedPageError) postReply({ kind: 'rejected', code: 'damaged_page', message })
      else if (error instanceof WebAssembly.RuntimeError) postReply({ kind: 'crashed', message })
      else throw error
    }
  })
  postReply({ kind: 'ready' })
}
