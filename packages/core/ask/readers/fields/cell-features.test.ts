import { range } from 'es-toolkit'
import { describe, expect, test } from 'vitest'
import { readLayouts } from '../../../../documents/testing/read-layout.ts'
import { composeConfusableDocument } from '../../../../training/generator/confusable/compose.ts'
import { toPdf } from '../../../../training/generator/pdf.ts'
import type { NumberedPage } from '../../../page.ts'
import { loadPageTables } from '../../../tables/load-page-tables.ts'
import { mergeTableFields } from '../../../tables/table-fields.ts'
import { extractLabelTerms } from '../../../text/terms.ts'
import { type Candidate, locateSpan, type Proposal } from '../../candidate.ts'
import type { Query } from '../../query/query.ts'
import { computeCellFeatures } from './cell-features.ts'

async function readPages(file: Uint8Array | string): Promise<NumberedPage[]> {
  const pages = await readLayouts(file)
  const loading = pages.map(async (page, index) => {
    const tables = await loadPageTables(page, index + 1, async (number) => pages[number - 1]!)
    return { ...page, fields: mergeTableFields(page, tables), number: index + 1 }
  })
  return Promise.all(loading)
}

function createQuery(text: string): Query {
  return { text, terms: [...new Set(extractLabelTerms(text))].map((term) => ({ text: term, idf: 1 })) } as Query
}

function createCandidate(page: NumberedPage, word: string): Candidate {
  const from = page.words.findIndex(({ text }) => text === word)
  const location = locateSpan(page, { from, to: from + 1 })
  const proposal: Proposal = { kind: 'span', source: 'generated', score: 1, features: {}, ...location }
  return { ...proposal, proposals: [proposal] }
}

test("gives any reader's candidate the match of its cell", async () => {
  const [page] = await readPages('# Visitors\n\n|Site|2031|2030|\n|---|---|---|\n|Castle|410|385|\n|Abbey|272|296|')
  const candidates = ['296', '272', '385', 'Visitors'].map((word) => createCandidate(page!, word))
  expect(computeCellFeatures(candidates, createQuery('How many came to the abbey in 2030?'))).toMatchObject([
    { exact: 1, otherExact: 0, dominated: 0, behind: 0 },
    { exact: 0, otherExact: 1, dominated: 1, otherYear: 1 },
    { exact: 0, otherExact: 1, dominated: 1, otherYear: 0 },
    { otherExact: 1 },
  ])
  expect(computeCellFeatures(candidates, createQuery('How many came to the abbey in 2029?'))[0]).toMatchObject({
    exact: 0,
    otherExact: 0,
    otherYear: 1,
  })
})

describe('in generated tables with merged headings, page breaks and footnote marks', () => {
  // Seven of each twelve documents have a table.
  test.each(range(30).filter((index) => index % 12 < 7))('document %i has one exact cell a question', async (index) => {
    const { sheet, questions } = composeConfusableDocument(0, index)
    const pages = await readPages(await toPdf(sheet))
    for (const { question, answers, pages: pageNumbers } of questions.filter(({ answerable }) => answerable)) {
      const page = pages[pageNumbers[0]! - 1]!
      const figure = answers[0]!.split(' ').find((word) => /\d/.test(word))!
      expect(computeCellFeatures([createCandidate(page, figure)], createQuery(question))[0], question).toMatchObject({
        exact: 1,
      })
    }
  })
})
