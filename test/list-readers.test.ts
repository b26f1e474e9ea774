// The proposals from printed lists, with the real encoders.

import { afterAll, expect, test } from 'vitest'
import { withDocumentSet } from '../packages/core/ask/document-set.ts'
import { parseQuery } from '../packages/core/ask/query/parse-query.ts'
import { runStages } from '../packages/core/ask/readers/run-readers.ts'
import { retrievePassages } from '../packages/core/ask/retrieval/retrieve-passages.ts'
import { createEngine } from '../packages/core/engine.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { createLocalEngine } from '../packages/local/engine.ts'

const local = await createLocalEngine({ mode: 'fast', workers: 1 })
const engine = createEngine({ ...local.engine, store: createMemoryStore() })
afterAll(local.close)

const POLICY = `Covered countries: Greece, Malta, Portugal and Turkey.

Excluded sports: skiing, boxing and climbing.`
const policy = await indexBytes(Buffer.from(POLICY), engine)

/** The proposal of `source` with the greatest score. */
function getTopProposal(question: string, source: string) {
  return withDocumentSet([policy], undefined, engine, async (documents) => {
    const query = await parseQuery({ documents, engine, question })
    const retrieval = await retrievePassages({ documents, engine, query })
    const stages = await Array.fromAsync(runStages({ documents, engine, query, retrieval, mode: 'fast' }))
    const proposals = stages.at(-1)!.fusion.candidates.flatMap((candidate) => candidate.proposals)
    return proposals.filter((proposal) => proposal.source === source).sort((a, b) => b.score - a.score)[0]
  })
}

test('the list whose label matches the question is first', async () => {
  expect(await getTopProposal('Which sports are excluded?', 'enumeration')).toMatchObject({
    text: 'skiing; boxing; climbing',
    features: { labelSimilarityGap: 0, isSubset: 0 },
  })
})

test('a count is the length of that list, and cites each item', async () => {
  expect(await getTopProposal('How many countries are listed?', 'calculation')).toMatchObject({
    text: '4',
    expression: 'count(Greece; Malta; Portugal; Turkey)',
    operands: { length: 4 },
  })
})
