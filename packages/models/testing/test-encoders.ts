// For quick tests: the real small text models, and tiny seeded weights for T5 and the vision models.
// The seeded models' output is meaningless but deterministic.

import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { writeFile as writeFileAtomic } from 'atomically'
import { readSettings } from '../../core/settings.ts'
import { createLocalEncoders, type LocalEncoders } from '../encoders.ts'
import { createSeededScorer } from '../scorer/testing/seeded-scorer.ts'
import { type ModelSettings, modelSettings } from '../settings.ts'
import { ensureSeededWeights } from './seeded-weights.ts'

/** Returns environment variables for a spawned command. A seeded scorer replaces the paper's checkpoint. */
export async function createTestModelEnvironment(): Promise<{ PINPAGE_WEIGHTS: string; PINPAGE_HEADS: string }> {
  const weights = await ensureSeededWeights('tiny')
  const heads = join(weights, 'heads')
  await mkdir(heads, { recursive: true })
  await writeFileAtomic(join(heads, 'scorer-pix2struct.onnx'), Buffer.from(await createSeededScorer(768)), {
    fsync: false,
  })
  return { PINPAGE_WEIGHTS: weights, PINPAGE_HEADS: heads }
}

export async function createTestModelSettings(overrides: Partial<ModelSettings> = {}): Promise<ModelSettings> {
  return readSettings(modelSettings, { ...process.env, ...(await createTestModelEnvironment()) }, overrides)
}

export async function createTestEncoders(overrides: Partial<ModelSettings> = {}): Promise<LocalEncoders> {
  return createLocalEncoders(await createTestModelSettings(overrides))
}
