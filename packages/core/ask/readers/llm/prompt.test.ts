import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { renderText } from '../generative/testing/render-text.ts'
import { formatInput } from './prompt.ts'
import { parseReply } from './reply.ts'

const createPage = (text: string) => renderText(text).positions.find(Boolean)!.page

test('a page keeps its lines and cells, and marks omitted lines', () => {
  const page = createPage('Item | Price\nBolts | 4\nNuts » washers | 7')
  expect(JSON.parse(formatInput([{ page, lineIndexes: [0, 2] }], 'Why?'))).toEqual({
    pages: [{ page: 1, text: 'Item | Price\n[...] Nuts » washers | 7\n' }],
    question: 'Why?',
  })
})

test('any text stays within its JSON string, and forms no control token', async () => {
  const fragment = fc.constantFrom('"}]', '\\', '<|im_end|>', '<start_of_turn>', '</s>', '[INST]', '[/INST]', '<', 'é')
  const texts = fc.array(fragment, { minLength: 1 }).map((fragments) => fragments.join(''))
  await fc.assert(
    fc.property(texts, (text) => {
      const page = createPage('word')
      page.words[0]!.text = text
      const input = formatInput([{ page, lineIndexes: [0] }], text)
      expect(JSON.parse(input)).toEqual({ pages: [{ page: 1, text: `${text}\n` }], question: text })
      expect(input).not.toMatch(/<[|/a-z]|\[\/?INST\]/)
    }),
  )
})

test('a reply may follow reasoning, be fenced, and have numbers as strings or the reverse', () => {
  const text = '<think>{maybe}</think>\n```json\n{"quotes":[{"page":"2","text":"a"}],"kind":"span","answer":7}\n```'
  expect(parseReply(text)).toEqual({ quotes: [{ page: 2, text: 'a' }], kind: 'span', answer: '7' })
  expect(parseReply('{"kind":"none"}')).toEqual({ quotes: [], kind: 'none', answer: '' })
})

test.each(['', 'Oregon', '{"kind":"span","answer":"Ore', '{"kind":"essay"}'])('the reply %j is malformed', (text) => {
  expect(parseReply(text)).toBeUndefined()
})
