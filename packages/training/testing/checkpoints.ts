import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

/** What scripts/reference/heads.py wrote. */
export const getCheckpointPath = (name: string) =>
  fileURLToPath(new URL(`../fixtures/heads/${name}.pt`, import.meta.url))
export const readCheckpointBytes = (name: string) => readFileSync(getCheckpointPath(name))

const outputs: Record<string, number[]> = JSON.parse(
  readFileSync(new URL('../fixtures/heads/expected.json', import.meta.url), 'utf8'),
)
export const getTorchOutputs = (name: string) => outputs[name]!

export function createWaveMatrix(rows: number, width: number, step: number, amplitude = 1) {
  return {
    width,
    values: Float32Array.from({ length: rows * width }, (_, index) => amplitude * Math.sin(index * index * step)),
  }
}
