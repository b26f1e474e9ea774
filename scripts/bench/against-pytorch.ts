import { fileURLToPath } from 'node:url'
import { median, range } from 'es-toolkit'
import { readSettings } from '../../packages/core/settings.ts'
import { openModels } from '../../packages/models/models.ts'
import { modelSettings } from '../../packages/models/settings.ts'
import { readFixture } from '../../packages/models/testing/reference.ts'
import { ensureSeededWeights } from '../../packages/models/testing/seeded-weights.ts'
import { measureMs, printRatios, runCommand } from './measure.ts'

const RUNS = 3

/** Pix2Struct's encoder at its real size, on seeded weights. Only our time includes the banner and the patches. */
export async function compareWithPyTorch(python: string): Promise<void> {
  const weights = await ensureSeededWeights('real-size')
  const { stdout } = await runCommand([python, fileURLToPath(new URL('pix2struct.py', import.meta.url)), weights])
  const models = openModels({ settings: readSettings(modelSettings, process.env, { weights }) })
  const encode = () => models.computePageStates({ question: 'What is the total due?', image: readFixture('page.png') })
  await encode()
  const times: number[] = []
  for (const _ of range(RUNS)) times.push(await measureMs(encode))
  await models.close()
  printRatios("Pix2Struct's encoder", { 'a page, ms': Number(stdout) }, { 'a page, ms': median(times) })
}
