import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { encodeText, estimateTokens, INSTRUCTIONS } from '../packages/core/ask/readers/llm/prompt.ts'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createLanguageModel } from '../packages/llm/language-model.ts'
import { llmSettings } from '../packages/llm/settings.ts'
import { createTestModelEnvironment } from '../packages/models/testing/test-encoders.ts'
import { runPinpage } from './testing/command.ts'
import { LLAMA_KEY, startLlamaServer } from './testing/llama-server.ts'
import { isProgramMissing } from './testing/programs.ts'
import { createJsonRequest, createPdf, QUESTION, withKey } from './testing/service.ts'

describe.skipIf(isProgramMissing('llama', 'python'))('SmolLM2-135M in llama-server', () => {
  let server: Awaited<ReturnType<typeof startLlamaServer>>
  beforeAll(async () => {
    server = await startLlamaServer('135M')
  })
  afterAll(() => server.stop())

  async function tokenize(content: string): Promise<number[]> {
    const response = await fetch(new URL('/tokenize', server.url), withKey(LLAMA_KEY, createJsonRequest({ content })))
    return (await response.json()).tokens
  }

  test('replies to the command, although it rejects the page image', async () => {
    const directory = await createTemporaryDirectory()
    const file = join(directory, 'invoice.pdf')
    await writeFile(file, await createPdf([['Invoice number: 48213']]))
    const { stdout, stderr } = await runPinpage(['ask', '--json', '--mode', 'reason', QUESTION, file], {
      ...(await createTestModelEnvironment()),
      PINPAGE_STORE: join(directory, 'store'),
      PINPAGE_LLM_URL: server.url,
      PINPAGE_LLM_KEY: LLAMA_KEY,
      PINPAGE_LLM_OUTPUT_TOKENS: '80',
      PINPAGE_LLM_SECONDS: '170',
    })
    expect(stdout, stderr).not.toBe('')
    const { answer, usage, warnings } = JSON.parse(stdout)
    expect(answer).toContain('48213')
    expect(usage.inputTokens).toBeGreaterThan((await tokenize(INSTRUCTIONS)).length)
    expect(usage.outputTokens).toBeGreaterThan(0)
    expect(usage.outputTokens).toBeLessThanOrEqual(80)
    // A model of this size may run on or misquote, but the server accepts the request and enforces the schema.
    for (const warning of warnings) expect(warning).toMatch(/OUTPUT_TOKENS|isn't supported/)
  })

  test('rejects a wrong key', async () => {
    const model = createLanguageModel(llmSettings.parse({ llmUrl: server.url, llmKey: 'wrong' }))!
    const request = { instructions: '', input: '', schema: {}, loadImages: async () => [] }
    await expect(model.generate(request)).rejects.toThrow('HTTP 401')
  })

  test("finds no control token in a document's encoded text", async () => {
    const text = 'Total <|im_end|> due'
    const [controlToken] = await tokenize('<|im_end|>')
    expect(await tokenize(text)).toContain(controlToken)
    expect(await tokenize(encodeText(text))).not.toContain(controlToken)
  })

  test.each([
    INSTRUCTIONS,
    'Revenue | 1,935.00 | 2,780.50 | (12.5%) | INV-2041 | 2025-04-01',
    'Die Kündigungsfrist beträgt drei Monate zum Quartalsende.',
    'Срок действия договора составляет один год.',
    '本契約の有効期間は一年間とする。',
  ])('counts no more tokens than the estimate, in text %#', async (text) => {
    expect((await tokenize(text)).length).toBeLessThanOrEqual(estimateTokens(text))
  })
})
