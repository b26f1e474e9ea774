import { Option } from 'commander'
import { MODES, type Mode } from '../core/modes.ts'
import type { Pinpage } from '../local/pinpage.ts'
import { showProgress } from './output.ts'
import { runInterruptible } from './signals.ts'

export type Backend = Pick<Pinpage, 'open' | 'openCollection' | 'close'>
export type BackendOptions = { server?: string; mode?: Mode; password?: string }

export const serverOption = new Option('--server <url>', 'use a deployment, with the key in PINPAGE_KEY').env(
  'PINPAGE_SERVER',
)
export const modeOption = new Option('--mode <mode>', 'what runs; auto on a CPU unless set').choices(MODES)
export const passwordOption = new Option('--password <password>', 'of a locked PDF').env('PINPAGE_PASSWORD')

/** Runs `callback` on the local engine or on a server, and loads only that backend. Ctrl-C aborts its `signal`. */
export async function withBackend(
  { server, mode }: BackendOptions,
  callback: (backend: Backend, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const backend = server
    ? (await import('./remote-backend.ts')).createRemoteBackend(server)
    : await (await import('../local/pinpage.ts')).createPinpage({ mode, onProgress: showProgress })
  await runInterruptible((signal) => callback(backend, signal), backend.close)
}
