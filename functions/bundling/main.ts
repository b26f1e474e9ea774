// Usage: node functions/bundling/main.ts NAME
// Writes a function's bundle to NAME under .sst/bundles, or under the directory that follows NAME.
import { join, resolve } from 'node:path'
import { z } from 'zod'
import { headSettings } from '../../packages/core/head-settings.ts'
import { readSettings } from '../../packages/core/settings.ts'
import { buildBundle } from './bundle.ts'
import { BUNDLES, type BundleName } from './contents.ts'

const name = z.enum(Object.keys(BUNDLES) as BundleName[]).parse(process.argv[2])
await buildBundle(
  name,
  join(resolve(process.argv[3] ?? '.sst/bundles'), name),
  readSettings(headSettings, process.env).heads,
)
