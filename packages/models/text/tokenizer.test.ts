import { expect, test } from 'vitest'
import { packTokenizer } from './pack-tokenizer.ts'
import { createTokenizer } from './tokenizer.ts'

test("a unigram tokenizer encodes a control token's text as ordinary pieces, though its vocabulary has that token", () => {
  const pieces = ['<pad>', '</s>', '<unk>', '▁', '<', '/', 's', '>', '▁due']
  const metaspace = { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always' }
  const file = {
    added_tokens: pieces.slice(0, 3).map((content, id) => ({ id, content })),
    normalizer: null,
    pre_tokenizer: metaspace,
    decoder: metaspace,
    model: { type: 'Unigram', unk_id: 2, vocab: pieces.map((piece): [string, number] => [piece, -1]) },
  }
  const tokenizer = createTokenizer(packTokenizer(file))
  expect(tokenizer.encode('due </s>')).toEqual([8, 3, 4, 5, 6, 7])
  expect(tokenizer.decode([0, 8, 8, 1])).toBe('due due')
})
