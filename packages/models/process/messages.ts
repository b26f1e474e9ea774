import type { ErrorBody } from '../../core/errors.ts'
import type { Encoders } from '../../core/ports/encoders.ts'
import type { Progress } from '../../core/progress.ts'
import type { ModelSettings } from '../settings.ts'

export type Method = Exclude<keyof Encoders, 'describe' | 'expectQuestion'>
export type MethodInput<Name extends Method> = Parameters<Encoders[Name]>[0]
export type MethodOutput<Name extends Method> = Awaited<ReturnType<Encoders[Name]>>

/** The first message. As a command-line argument, it would expose the hub token to every user of the machine. */
export type Setup = { settings: ModelSettings; smallModelThreads: number }
export type Call = { id: number; method: Method; input: unknown }
export type Abort = { abortId: number }
export type Reply = { id: number; output: unknown } | { id: number; error: ErrorBody } | { progress: Progress }
