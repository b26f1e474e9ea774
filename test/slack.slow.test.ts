import { range } from 'es-toolkit'
import { expect, test } from 'vitest'
import { createBotEngine } from '../packages/bots/testing/bot-engine.ts'
import { createSlackWorkspace } from '../packages/bots/testing/slack-workspace.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'

const { engine } = await createBotEngine()

const DUTIES = ['keep records of', 'report on', 'inspect', 'insure', 'maintain', 'label', 'store']
const THINGS = ['the equipment', 'each delivery', 'the premises', 'spare parts', 'its vehicles']

function createClauses(page: number) {
  return range(1, 21).map((clause) => {
    const [duty, thing] = [DUTIES[(page + clause) % DUTIES.length], THINGS[(page * clause) % THINGS.length]]
    return `${page}.${clause} The Supplier shall ${duty} ${thing} as Schedule ${page} requires.`
  })
}

test('a 300-page contract gets its answer, page and image', async () => {
  const pages = range(1, 301).map(createClauses)
  pages[216]![9] = '217.10 This Agreement is governed by the laws of New Zealand.'
  const { slack, sendMessage } = await createSlackWorkspace(engine)
  const files = [slack.addFile('contract.pdf', await createTestPdf(pages.map((clauses) => layOutLines(clauses))))]
  const { replies } = await sendMessage({ text: '<@UBOT> Which law governs the agreement?', files })
  expect(replies).toEqual([expect.stringMatching(/New Zealand\nPage 217\n/)])
  expect(slack.images).toMatchObject([{ title: 'Page 217 of contract.pdf' }])
})
