// Writes the tests' seeded models and prints their directory: seeded-weights.ts tiny|real-size

import { ensureSeededWeights } from '../../packages/models/testing/seeded-weights.ts'

console.log(await ensureSeededWeights(process.argv[2] === 'real-size' ? 'real-size' : 'tiny'))
