// Downloads the tests' FLAN-T5 small, writes its seeded adapter, and prints the directory that holds both.

import { ensureSmallT5 } from '../../packages/models/testing/small-t5.ts'

console.log((await ensureSmallT5()).adapted)
