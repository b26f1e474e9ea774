import { existsSync } from 'node:fs'
import * as fc from 'fast-check'
import { unzipSync, zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { PinpageError } from '../../core/errors.ts'
import { readCheckpoint } from '../../models/scorer/checkpoint.ts'
import { readCheckpointBytes } from '../testing/checkpoints.ts'
import { convertCheckpoint } from './convert.ts'

const convert = (bytes: Uint8Array, heads = 8) =>
  convertCheckpoint(bytes, 'x.pt', { heads, pooling: 'first', encoder: 'pix2struct' })
const readAll = (bytes: Uint8Array) =>
  [...readCheckpoint(bytes, 'x.pt')].map(([name, { shape, read }]) => [name, shape, [...read()]])

function editCheckpoint(name: string, file: string, edit: (bytes: Uint8Array) => Uint8Array) {
  const files = unzipSync(readCheckpointBytes(name))
  return zipSync({ ...files, [`${name}/${file}`]: edit(files[`${name}/${file}`]!) })
}

test.each(['kinds', 'kinds-legacy', 'kinds-wrapped'])('reads each kind of tensor in %s, and runs nothing', (name) => {
  const kinds = ['single', 'half', 'brain', 'double', 'turned', 'parameter']
  expect(readAll(readCheckpointBytes(name))).toEqual(kinds.map((kind) => [kind, [2, 3], [0, 1, 2, 3, 4, 5]]))
  expect(existsSync('made-by-a-checkpoint')).toBe(false)
})

test('identifies checkpoints by their tensors', () => {
  const files = ['scorer-768-1-8-first', 'cross-attention', 'concatenation'].map(
    (name) => convert(readCheckpointBytes(name)).file,
  )
  expect(files).toEqual(['scorer-pix2struct.onnx', 'published.onnx', 'published.onnx'])
})

const renameTensor = (bytes: Uint8Array) =>
  Buffer.from(Buffer.from(bytes).toString('latin1').replace('fc1.bias', 'fc9.bias'), 'latin1')

test.each([
  ['an empty file', () => new Uint8Array(), /cut short/],
  ['a web page', () => Buffer.from('<!doctype html>'), /not written by torch.save/],
  ['another zip file', () => zipSync({ 'a.txt': new Uint8Array(3) }), /no data.pkl/],
  ['a whole module', () => readCheckpointBytes('whole-module'), /save the model's state_dict\(\)/],
  ['another network', () => readCheckpointBytes('ranking'), /neither the page scorer nor a fusion head/],
  ['a head of another width', () => readCheckpointBytes('widened'), /text_proj.weight is 32 x 384, not 256 x 384/],
  ['a missing tensor', () => editCheckpoint('scorer-32-2-4-first', 'data.pkl', renameTensor), /it has no fc1.bias/],
  [
    'a short storage',
    () => editCheckpoint('scorer-32-2-4-first', 'data/0', (bytes) => bytes.slice(0, 99)),
    /cut short/,
  ],
  ['NaN', () => editCheckpoint('scorer-32-2-4-first', 'data/0', (bytes) => bytes.fill(255)), /not finite/],
  ['a tiny file that describes 40 GB', () => readCheckpointBytes('vast'), /over 200 MB/],
  ['endless operations', () => new Uint8Array(2_000_000).fill(0x28), /too many entries/],
])('rejects %s', (_, bytes, message) => {
  expect(() => convert(bytes())).toThrow(message)
})

test("rejects a number of heads that doesn't divide the width", () => {
  expect(() => convert(readCheckpointBytes('scorer-32-2-4-first'), 5)).toThrow("5 attention heads don't divide")
})

test('a damaged file is read or rejected with a message, never with a crash', async () => {
  const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 })
  await fc.assert(
    fc.property(
      fc.constantFrom('zip', 'pickle', 'legacy'),
      changes,
      fc.option(fc.nat(), { freq: 2 }),
      (target, edits, cut) => {
        const corruptBytes = (bytes: Uint8Array) => {
          for (const [index, value] of edits) bytes[index % bytes.length] = value
          return cut === null ? bytes : bytes.subarray(0, cut % bytes.length)
        }
        const fixtureName = { zip: 'kinds', legacy: 'kinds-legacy', pickle: '' }[target]
        try {
          readAll(
            fixtureName
              ? corruptBytes(readCheckpointBytes(fixtureName))
              : editCheckpoint('kinds-wrapped', 'data.pkl', corruptBytes),
          )
        } catch (error) {
          expect(error).toBeInstanceOf(PinpageError)
          expect((error as Error).message).not.toMatch(/undefined|not a function|\n/)
        }
      },
    ),
    { numRuns: 1000 },
  )
})
