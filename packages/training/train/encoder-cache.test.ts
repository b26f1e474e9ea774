import { stat, truncate } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Encoders } from '../../core/ports/encoders.ts'
import { createTemporaryDirectory } from '../../core/testing/temporary-directory.ts'
import { createCachedEncoders } from './encoder-cache.ts'

test('a text is encoded once per question and fingerprint, even after the log is truncated', async () => {
  const path = join(await createTemporaryDirectory(), 'log')
  const listEncodedTexts = async (question: string, texts: string[], fingerprint = 'one') => {
    const encoded: string[] = []
    const rerank: Encoders['rerank'] = async (input) => {
      encoded.push(...input.texts)
      return Float32Array.from(input.texts, (text) => text.length)
    }
    const cached = await createCachedEncoders({ rerank } as Encoders, path, () => fingerprint)
    expect([...(await cached.rerank({ question, texts }))]).toEqual(texts.map((text) => text.length))
    return encoded
  }
  expect(await listEncodedTexts('q', ['a', 'bb'])).toEqual(['a', 'bb'])
  expect(await listEncodedTexts('q', ['ccc', 'a'])).toEqual(['ccc'])
  await truncate(path, (await stat(path)).size - 3)
  expect(await listEncodedTexts('q', ['a', 'bb', 'ccc'])).toEqual(['ccc'])
  expect(await listEncodedTexts('q', ['ccc'])).toEqual([])
  expect(await listEncodedTexts('other', ['a'])).toEqual(['a'])
  expect(await listEncodedTexts('q', ['a'], 'two')).toEqual(['a'])
})
