import { afterAll, expect, test } from 'vitest'
import { ask } from '../packages/core/ask/ask.ts'
import { withDocumentSet } from '../packages/core/ask/document-set.ts'
import { resolveFollowUp } from '../packages/core/ask/query/follow-up/resolve-follow-up.ts'
import { createEngine } from '../packages/core/engine.ts'
import type { Turn } from '../packages/core/history.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { createLocalEngine } from '../packages/local/engine.ts'

const local = await createLocalEngine({ mode: 'fast', workers: 1, threshold: 0 })
const engine = createEngine({ ...local.engine, store: createMemoryStore() })
afterAll(local.close)

const report = 'The company had 120 employees in 2022. After the merger, the company had 185 employees in 2023.'
const documents = [await indexBytes(Buffer.from(report), engine)]

/** Each earlier turn is a question, with its answer after " = ". */
function resolve(turns: string[]) {
  const history = turns.slice(0, -1).map((turn): Turn => {
    const [question = '', answer] = turn.split(' = ')
    return { question, answer }
  })
  return withDocumentSet(documents, undefined, engine, (set) =>
    resolveFollowUp(turns.at(-1)!, history, { documents: set, engine }),
  )
}

test.each([
  ['What was revenue in 2022? > and in 2023?', 'What was revenue in 2023?'],
  ['What was revenue in 2022? > 2021?', 'What was revenue in 2021?'],
  ['What was revenue in 2022? > And the year before?', 'What was revenue in 2021?'],
  ['What was the dividend? > in 2019?', 'What was the dividend in 2019?'],
  ['What was cash at 31 March 2020? > and in 2019?', 'What was cash at 31 March 2019?'],
  ['What is the fee after 30 days? > what about 60 days?', 'What is the fee after 60 days?'],
  ['What was revenue in 2022? > and in 2023? > and net income?', 'What was net income in 2023?'],
  ["What is the customer's address? > what about the supplier?", "What is the supplier's address?"],
  ['What is the notice period for the tenant? > And for the landlord?', 'What is the notice period for the landlord?'],
  ['What were sales in North America in 2020? > How about Europe?', 'What were sales in Europe in 2020?'],
  ["What is the customer's address? > The supplier?", "What is the supplier's address?"],
  ['What is the maximum temperature? > and the minimum?', 'What is the minimum temperature?'],
  ['What is the deductible? > for dental care?', 'What is the deductible for dental care?'],
  ['What is the unit price of the pump? > and remote monitoring?', 'What is the unit price of the remote monitoring?'],
  [
    'What is the unit price of annual inspection? > and remote monitoring?',
    'What is the unit price of remote monitoring?',
  ],
  ['What was the budget for roads in 2021? > what about libraries?', 'What was the budget for libraries in 2021?'],
  ['What is the weight of the parcel? > and the due date?', 'The due date?'],
  ['Who is the customer? > and the total?', 'The total?'],
  ['Who signed the lease? > and when?', 'When signed the lease?'],
  ['What is the rent? > And who is the landlord?', 'Who is the landlord?'],
  ['When does the agreement start? > who signed it?', 'Who signed the agreement?'],
  ['What is the invoice number? > when is it due?', 'When is the invoice due?'],
  ['What is the total of the invoice? > When is it due?', 'When is the invoice due?'],
  ['How much is the deposit? > When is it returned?', 'When is the deposit returned?'],
  ['Who is the supplier? = Harbour Mills > Where is it based?', 'Where is Harbour Mills based?'],
  ['Who signed the lease? = Ann Lee > What is her title?', "What is Ann Lee's title?"],
  ['Who signed the lease? = Ann Lee > When does it end?', 'When does the lease end?'],
  ['What does Harbour Mills supply? > What is their address?', "What is Harbour Mills's address?"],
])('"%s" resolves to "%s"', async (conversation, expected) => {
  expect(await resolve(conversation.split(' > '))).toBe(expected)
})

test.each([
  'who is the supplier',
  'due date',
  'Total for 2023',
  'In 2023, what was the margin?',
  'Is it possible to cancel?',
  'How long does it take to deliver?',
  'Can the tenant leave the flat if it is damaged?',
  'What is the IT budget?',
  'What does it say about pets?',
  'Terms and conditions?',
  '?',
])('"%s" is unchanged by a history', async (question) => {
  expect(await resolve(['What was the price of the lease in 2022? = $900', question])).toBe(question)
})

test('"it" is the document if no earlier phrase fits', async () => {
  expect(await resolve(['What is the total?', 'Who signed it?'])).toBe('Who signed it?')
})

test('the resolved question is answered and reported', async () => {
  const history = [{ question: 'How many employees did the company have in 2022?', answer: '120' }]
  expect(await ask({ documents, question: 'and in 2023?', history, engine })).toMatchObject({
    answer: expect.stringContaining('185'),
    resolvedQuestion: 'How many employees did the company have in 2023?',
  })
})
