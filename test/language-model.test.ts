import { range } from 'es-toolkit'
import { afterAll, describe, expect, test, vi } from 'vitest'
import { answerSchema } from '../packages/core/answer.ts'
import { type AskOptions, ask } from '../packages/core/ask/ask.ts'
import { estimateTokens } from '../packages/core/ask/readers/llm/prompt.ts'
import { askCollection } from '../packages/core/collections/ask-collection.ts'
import { createEngine, type Engine } from '../packages/core/engine.ts'
import { PinpageError } from '../packages/core/errors.ts'
import { extract } from '../packages/core/extract/extract.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import type { Heads } from '../packages/core/ports/heads.ts'
import { deleteDocument } from '../packages/core/storage/documents.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { listStoreKeys } from '../packages/core/testing/store-contract.ts'
import { createLanguageModel } from '../packages/llm/language-model.ts'
import { createLocalEngine } from '../packages/local/engine.ts'
import { startServer } from '../packages/local/server/server.ts'
import type { Settings } from '../packages/local/settings.ts'
import { createTestModelSettings } from '../packages/models/testing/test-encoders.ts'
import { type ChatResponder, respondWithError, respondWithText, startChatServer, USAGE } from './testing/chat-server.ts'
import { runPinpage } from './testing/command.ts'
import {
  createFormRequest,
  createInvoice,
  createInvoiceLines,
  createPdf,
  PASSWORD,
  QUESTION,
  readLockedInvoice,
  readResponse,
} from './testing/service.ts'
import { findKeysContaining } from './testing/store-contents.ts'

const local = await createLocalEngine({ ...(await createTestModelSettings()), workers: 1, llmImages: 0 })
afterAll(local.close)
const invoice = await createInvoice()

const respondWithReply = (kind: string, answer: string, text = 'Customer: Harbour Bakery', page = 1) =>
  respondWithText(JSON.stringify({ quotes: [{ page, text }], reasoning: '', kind, answer }))
const NEW_ANSWER = respondWithReply('span', 'Harbour Bakery')
const NOT_STATED = respondWithReply('none', '')

/** A fusion head whose first candidate has `probability`, so that the cases don't depend on fitted weights. */
const createFixedHeads = (probability: number): Heads => ({
  ...local.engine.heads,
  async fuse(input) {
    const { candidates } = await local.engine.heads.fuse(input)
    const remainder = (1 - probability) / 2
    return { candidates: candidates.map((_, index) => (index ? 0 : probability)), absent: remainder, missed: remainder }
  },
})

async function setUp(
  respond: ChatResponder,
  { probability = 0.6, ...overrides }: Partial<Settings> & { probability?: number } = {},
) {
  const server = await startChatServer(respond)
  const settings = { ...local.settings, llmUrl: server.url, ...overrides }
  const adapters = { ...local.engine, store: createMemoryStore(), heads: createFixedHeads(probability), settings }
  const createProcessEngine = () => createEngine({ ...adapters, languageModel: createLanguageModel(settings) })
  /** Each call has a new engine, as a new process would. */
  async function askFiles(options: AskOptions & { question?: string } = {}, files: Uint8Array[] = [invoice]) {
    const engine = createProcessEngine()
    const documents = await Promise.all(files.map((bytes) => indexBytes(bytes, engine, { password: PASSWORD })))
    return answerSchema.parse(await ask({ question: QUESTION, mode: 'reason', ...options, documents, engine }))
  }
  const listReplyKeys = async () => (await listStoreKeys(adapters.store)).filter((key) => key.includes('/llm-'))
  return { ...server, engine: createProcessEngine(), settings, askFiles, listReplyKeys }
}

test.each([
  ['auto', 0.6, 1],
  ['auto', 0.95, 0],
  ['reason', 0.95, 1],
  ['fast', 0.6, 0],
] as const)('mode %s, with a local answer at %s, makes %s calls', async (mode, probability, callCount) => {
  const { askFiles, bodies } = await setUp(NOT_STATED, { probability })
  const { usage } = await askFiles({ mode })
  expect([bodies.length, usage]).toEqual([callCount, callCount ? { ...USAGE, cached: false } : undefined])
})

describe('a verified reply', () => {
  test.each([
    ['span', 'harbour bakery', { answer: 'Harbour Bakery' }],
    ['list', 'Harbour Bakery | $3,210.00', { items: ['Harbour Bakery', '$3,210.00'] }],
    ['passage', '', { answer: 'Customer: Harbour Bakery' }],
    ['yes-no', 'Yes', { answer: 'Yes' }],
    ['computed', '3210 / 2', { answer: '$1605', expression: '3210 / 2', value: { amount: 1605 } }],
  ])('decides a doubtful question with a %s', async (kind, text, expected) => {
    const answer = await (await setUp(respondWithReply(kind, text))).askFiles()
    expect(answer).toMatchObject({ ...expected, answered: true, kind, warnings: [] })
    for (const { boxes } of answer.citations) expect(boxes).toHaveLength(1)
  })

  test('that says "not stated" turns a doubtful answer into a refusal', async () => {
    expect(await (await setUp(NOT_STATED)).askFiles()).toMatchObject({ answered: false, reason: 'not_found' })
  })

  test('against a confident answer lowers its confidence, and is reported', async () => {
    const answer = await (await setUp(NEW_ANSWER, { probability: 0.95 })).askFiles()
    expect(answer).toMatchObject({
      answer: 'INV-2041',
      confidence: expect.closeTo(0.7, 1),
      alternatives: [{ answer: 'Harbour Bakery' }],
    })
    expect(answer.warnings).toEqual([
      'The language model found "Harbour Bakery" on page 1, but the other readers found "INV-2041" on page 1.',
    ])
  })
})

test.each<[string, ChatResponder, string, Partial<Settings>?]>([
  ['a timeout', () => undefined, 'timed out after 0.2 s', { llmSeconds: 0.2 }],
  ['a 429', respondWithError(429, 'Slow down'), 'HTTP 429'],
  ['a malformed reply', respondWithText('It is 7.'), 'is malformed'],
  ['a truncated reply', respondWithText('{"quotes', 'length'), 'PINPAGE_LLM_OUTPUT_TOKENS'],
  ['an invented value', respondWithReply('span', 'INV-9999'), "isn't supported by the pages"],
])('%s leaves the local answer, with a warning', async (name, respond, warning, settings) => {
  const { askFiles, listReplyKeys } = await setUp(respond, settings)
  const answer = await askFiles()
  expect(answer).toMatchObject({ answer: 'INV-2041', confidence: 0.6, warnings: [expect.stringContaining(warning)] })
  expect(await listReplyKeys()).toHaveLength(name === 'an invented value' ? 1 : 0)
})

describe('the request', () => {
  const notes = (page: number) => range(14).map((line) => `Garden notes for week ${page}, bed ${line}: watered.`)
  const report = createPdf(range(1, 9).map((page) => (page === 7 ? createInvoiceLines('INV-7') : notes(page))))
  const parsePages = (content: unknown): { page: number; text: string }[] => JSON.parse(content as string).pages

  test('has the best pages within the token limit, and only selected pages', async () => {
    const { askFiles, bodies } = await setUp(NOT_STATED, { llmInputTokens: 1200 })
    await askFiles({}, [await report])
    await askFiles({ pages: '2-3' }, [await report])
    const [all, selected] = bodies.map(({ messages }) => parsePages(messages[1]!.content))
    expect(all!.length).toBeLessThanOrEqual(5)
    expect(all).toContainEqual({ page: 7, text: `${createInvoiceLines('INV-7').join('\n')}\n` })
    expect(selected!.map(({ page }) => page)).toEqual([2, 3])
    expect(estimateTokens(bodies[0]!.messages.map(({ content }) => content).join())).toBeLessThanOrEqual(1200)
  })

  test('has the image of the best page', async () => {
    const { askFiles, bodies } = await setUp(NOT_STATED, { llmImages: 1 })
    await askFiles({}, [await report])
    expect(bodies[0]!.messages[1]!.content).toMatchObject([
      { text: 'The image of page 7:' },
      { image_url: { url: expect.stringMatching(/^data:image\/jpeg;base64,\/9j\//) } },
      { type: 'text' },
    ])
  })
})

describe('the reply cache', () => {
  test('serves the same question in another process, and is deleted with the document', async () => {
    const { askFiles, bodies, engine, listReplyKeys } = await setUp(NEW_ANSWER)
    const first = await askFiles()
    expect(await askFiles()).toEqual({ ...first, usage: { inputTokens: 0, outputTokens: 0, cached: true } })
    expect(bodies).toHaveLength(1)
    await askFiles({ question: 'Who is the customer?' })
    const keyUnderDocument = expect.stringContaining(`/documents/${first.document}/features/llm-`)
    expect(await listReplyKeys()).toEqual([keyUnderDocument, keyUnderDocument])
    await deleteDocument(first.document, engine)
    expect(await listReplyKeys()).toEqual([])
  })

  test('is encrypted for a locked PDF', async () => {
    const { askFiles, engine, listReplyKeys } = await setUp(NEW_ANSWER)
    const files = [await readLockedInvoice()]
    await askFiles({}, files)
    expect(await askFiles({}, files)).toMatchObject({ answer: 'Harbour Bakery', usage: { cached: true } })
    expect(await listReplyKeys()).toEqual([expect.stringContaining('/encrypted/')])
    expect(await findKeysContaining(engine.store, /harbour/i)).toEqual([])
  })

  test('stores nothing for joined documents', async () => {
    const { askFiles, listReplyKeys } = await setUp(NEW_ANSWER)
    const answer = await askFiles({}, [invoice, await createPdf([['Garden notes.']])])
    expect([answer.answer, answer.usage?.cached, await listReplyKeys()]).toEqual(['Harbour Bakery', false, []])
  })
})

describe('extract', () => {
  const ABSENT_NAMES = 'captain ship harbour_master cargo flag pilot engine berth tide anchor'.split(' ')

  /** A boolean that isn't printed is always asked. T5 is missing. */
  async function extractFields(names: string[], mode: AskOptions['mode'], engine: Engine) {
    const generateAnswer = vi.fn().mockRejectedValue(new PinpageError('model_missing', 'Run pinpage models pull.'))
    const readPage = vi.fn()
    const documents = [await indexBytes(invoice, engine)]
    const properties = Object.fromEntries(names.map((name) => [name, { type: 'boolean' }]))
    const encoders = { ...engine.encoders, generateAnswer, readPage }
    const extraction = await extract({ documents, schema: { properties }, mode, engine: { ...engine, encoders } })
    return { ...extraction, modelCallCount: generateAnswer.mock.calls.length + readPage.mock.calls.length }
  }

  test('calls the slow readers three times for ten doubtful fields, and warns once that T5 is missing', async () => {
    const { engine } = await setUp(NOT_STATED, { llmUrl: undefined, probability: 0.2 })
    expect(await extractFields(ABSENT_NAMES, 'auto', engine)).toMatchObject({
      modelCallCount: 3,
      warnings: [expect.stringMatching(/^captain, ship, harbour_master: The T5 reader didn't run/)],
    })
  })

  test.each([
    ['auto', 2],
    ['fast', 0],
  ] as const)('in mode %s makes %s calls for two doubtful fields, and sums their usage', async (mode, callCount) => {
    const { engine, bodies } = await setUp(respondWithReply('yes-no', 'Yes'))
    const { data, usage } = await extractFields(['has_customer', 'is_billed'], mode, engine)
    expect([bodies.length, usage?.inputTokens ?? 0]).toEqual([callCount, callCount * USAGE.inputTokens])
    expect(data.has_customer).toBe(callCount ? true : null)
  })

  test.each([
    ['auto', 0],
    ['reason', 1],
  ] as const)('in mode %s makes %s calls for a certain field', async (mode, callCount) => {
    const { engine, bodies } = await setUp(respondWithReply('span', 'INV-2041', 'Invoice number: INV-2041'))
    const documents = [await indexBytes(invoice, engine)]
    const { data } = await extract({ documents, schema: { properties: { invoice_number: {} } }, mode, engine })
    expect([data, bodies.length]).toEqual([{ invoice_number: 'INV-2041' }, callCount])
  })

  test('stops calling a model that has failed', async () => {
    const { engine, bodies } = await setUp(respondWithError(401, 'Unauthorized'), { probability: 0.95 })
    const { warnings } = await extractFields(['captain', 'ship'], 'reason', engine)
    expect([bodies.length, warnings]).toEqual([1, [expect.stringMatching(/^captain, ship: .* HTTP 401/)]])
  })

  test('rejects mode reason without a model, as a collection does', async () => {
    const { engine } = await setUp(NOT_STATED, { llmUrl: undefined })
    await expect(extractFields(['captain'], 'reason', engine)).rejects.toThrow('PINPAGE_LLM_URL')
    const request = { question: 'Which files mention a ship?', mode: 'reason', engine }
    await expect(askCollection(request as Parameters<typeof askCollection>[0])).rejects.toThrow('PINPAGE_LLM_URL')
  })
})

test.for([
  ['the usage', true, 200, { answer: 'Harbour Bakery', usage: USAGE }],
  ['an error if there is no model', false, 400, { message: expect.stringContaining('Set PINPAGE_LLM_URL') }],
] as const)('the API in mode reason returns %s', async ([, hasModel, status, body], { onTestFinished }) => {
  const { engine, settings } = await setUp(NEW_ANSWER, {
    deadlineSeconds: 150,
    ...(!hasModel && { llmUrl: undefined }),
  })
  const server = await startServer({ engine, settings }, { log: () => undefined })
  onTestFinished(server.close)
  const request = createFormRequest(invoice, { question: QUESTION, mode: 'reason' })
  expect(await readResponse(fetch(`${server.url}/v1/ask`, request))).toMatchObject({ status, body })
})

test('the command in mode reason without a model stops before it reads a file', async () => {
  const { status, stderr } = await runPinpage(['ask', '--mode', 'reason', QUESTION, 'samples/agreement.pdf'])
  expect([status, stderr]).toEqual([2, expect.stringContaining('Mode "reason" needs PINPAGE_LLM_URL')])
})

test('mode reason without a model is an invalid request', async () => {
  const { askFiles } = await setUp(NEW_ANSWER, { llmUrl: undefined })
  await expect(askFiles()).rejects.toMatchObject({
    code: 'invalid_request',
    message: expect.stringContaining('PINPAGE_LLM_URL'),
  })
})
