import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { createSeededRandom } from '../datasets/random.ts'
import { corruptQuestion } from './corrupt.ts'

const PAGES = [
  'Table 1. The bridge built by Ada Fennwick in 1931 cost $40,000 and carries 12 lanes. Permit code QX-7.',
  'Table 2. Rainfall was measured by Hugo Marlby during 1987, at 45 stations.',
]
const runCorruption = (question, kind, { pages = PAGES, answers = ['$40,000'] } = {}) =>
  corruptQuestion({ question, answers, pages: [1] }, pages, createSeededRandom(1), kind)

describe('corruptQuestion', () => {
  it.each([
    ['entity', 'What did the bridge by Ada Fennwick cost?', 'What did the bridge by Hugo Marlby cost?'],
    ['entity', 'What did the bridge cost in 1931?', 'What did the bridge cost in 1987?'],
    ['entity', 'What did the bridge with 12 lanes cost?', 'What did the bridge with 45 lanes cost?'],
    ['element', 'What does the bridge cost in Table 1?', 'What does the bridge cost in Table 2?'],
    ['layout', 'What bridge cost is on page 1?', 'What bridge cost is on page 2?'],
    ['layout', 'What bridge cost is on the first page?', 'What bridge cost is on the last page?'],
    ['layout', 'What cost is at the top left of the page?', 'What cost is at the bottom right of the page?'],
  ])('swaps an %s in "%s"', (kind, question, expected) => {
    expect(runCorruption(question)).toEqual({ question: expected, kind })
  })

  it('generates only the requested kind', () => {
    const question = 'In Table 1 on page 1, what did the bridge cost in 1931?'
    for (const kind of ['entity', 'element', 'layout']) expect(runCorruption(question, kind).kind).toBe(kind)
    expect(runCorruption('What did the bridge cost in 1931?', 'layout')).toBeUndefined()
  })

  it('names a table that the document lacks where the others might answer', () => {
    const pages = [PAGES[0], 'Table 2. A second bridge cost $9,000.']
    expect(runCorruption('What does the bridge cost in Table 1?', 'element', { pages }).question).toBe(
      'What does the bridge cost in Table 3?',
    )
  })

  it.each([
    ['the other year has such a figure too', 'What did the bridge cost in 1931?', [PAGES[0], 'A 1987 bridge cost $9.']],
    ['the other year is on the evidence page', 'What did the bridge cost in 1931?', [`${PAGES[0]} 1987: $9`, PAGES[1]]],
    ['the other page holds the answer', 'What bridge cost is on page 1?', [PAGES[0], 'Carried over: $40,000']],
    ['the other page has no text', 'What bridge cost is on page 1?', [PAGES[0], '']],
    [
      'the other name may be the same person',
      'What did the bridge by Ada Fennwick cost?',
      [PAGES[0], 'ask Dr Fennwick'],
    ],
    ['half of the question would remain answerable', 'What did the bridge cost in 1931 and later?', PAGES],
    ['the position is a rank', 'What did the top bridge cost?', PAGES],
    ['the answer occurs twice', 'What cost is at the top?', [`${PAGES[0]} Total $40,000`]],
    ['there is nothing to swap', 'What did the bridge cost?', PAGES],
  ])('returns undefined when %s', (_, question, pages) => {
    expect(runCorruption(question, undefined, { pages })).toBeUndefined()
  })

  it('is seeded, and never returns the question unchanged or adds a word from outside', async () => {
    const word = fc.constantFrom(...PAGES.join(' ').split(' '), '(', '*', '$&', '\n')
    const text = fc.array(word, { maxLength: 12 }).map((words) => words.join(' '))
    let corrupted = 0
    const property = fc.property(text, fc.array(text, { maxLength: 3 }), fc.nat(), (question, others, seed) => {
      const run = () =>
        corruptQuestion(
          { question, answers: ['('], pages: [1] },
          [PAGES[0], ...others],
          createSeededRandom(seed),
          'entity',
        )
      const result = run()
      expect(run()).toEqual(result)
      if (!result) return
      corrupted++
      expect(result.question).not.toBe(question)
      for (const part of result.question.match(/\w+/g)) expect([question, ...others].join(' ')).toContain(part)
    })
    await fc.assert(property, { seed: 1, numRuns: 1000 })
    expect(corrupted).toBeGreaterThan(5)
  })
})
