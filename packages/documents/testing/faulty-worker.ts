import { serveCalls } from '../threads/serve-calls.ts'

const calls = {
  echo: (input: unknown): unknown => input,
  trap(_: undefined): never {
    throw new WebAssembly.RuntimeError('unreachable')
  },
  exit: (_: undefined): never => process.exit(1),
}

export type FaultyCalls = typeof calls

serveCalls(calls)
