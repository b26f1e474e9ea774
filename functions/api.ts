import { createEdgeApp } from './wiring/edge.ts'
import { createBundledHeads } from './wiring/heads.ts'
import { createStreamingHandler } from './wiring/streaming.ts'

export const handler = createStreamingHandler(await createEdgeApp(process.env, createBundledHeads()))
