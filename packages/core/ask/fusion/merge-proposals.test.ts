import { expect, test } from 'vitest'
import type { Proposal } from '../candidate.ts'
import { mergeProposals } from './merge-proposals.ts'

test('a number without a unit supports one candidate, and does not merge different units', () => {
  const proposals = ['500', '$500', '€500', '(500)'].map((text) => ({ text, source: 'passage', score: 1 }) as Proposal)
  expect(mergeProposals(proposals).map((candidate) => candidate.proposals.map(({ text }) => text))).toEqual([
    ['500', '$500'],
    ['€500'],
    ['(500)'],
  ])
})

const page = { number: 1 }

function createPassage(source: string, from: number, to: number, score: number) {
  return { kind: 'passage', source, page, span: { from, to }, text: `${source} ${from}`, score } as Proposal
}

function createList(source: string, indexes: number[], score: number) {
  const items = indexes.map((from) => ({ page, span: { from, to: from + 1 }, text: `item ${from}` }))
  return { kind: 'list', source, ...items[0], items, text: items.map(({ text }) => text).join('; '), score } as Proposal
}

test('passages that mostly overlap are one candidate, which quotes the whole clause', () => {
  const proposals = [
    createPassage('clause', 0, 150, 0.5),
    createPassage('section', 0, 60, 0.9),
    createPassage('section', 140, 200, 0.2),
    createPassage('generated', 20, 90, 0.3),
  ]
  expect(mergeProposals(proposals).map(({ text, proposals }) => [text, proposals.length])).toEqual([
    ['clause 0', 3],
    ['section 140', 1],
  ])
})

test.each([
  [[1, 2, 3], ['enumeration']],
  [
    [1, 2],
    ['generated', 'enumeration'],
  ],
  [
    [1, 2, 3, 9],
    ['generated', 'enumeration'],
  ],
])('the generated items %j and a printed list of the items 1 to 4 give the candidates %j', (indexes, expected) => {
  const proposals = [createList('enumeration', [1, 2, 3, 4], 0.2), createList('generated', indexes, 0.9)]
  expect(mergeProposals(proposals).map(({ source }) => source)).toEqual(expected)
})
