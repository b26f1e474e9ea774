import { describe, expect, onTestFinished, test } from 'vitest'
import { createTemporaryDirectory } from '../packages/core/testing/temporary-directory.ts'
import { createPinpage } from '../packages/local/pinpage.ts'
import { createTestModelSettings } from '../packages/models/testing/test-encoders.ts'
import { LLAMA_KEY, startLlamaServer } from './testing/llama-server.ts'
import { isProgramMissing } from './testing/programs.ts'
import { createInvoice } from './testing/service.ts'

describe.skipIf(isProgramMissing('llama', 'python'))('SmolLM2-1.7B in llama-server', () => {
  test('gives a reply that is verified, and then cached', async () => {
    const server = await startLlamaServer('1.7B')
    onTestFinished(server.stop)
    const pinpage = await createPinpage({
      ...(await createTestModelSettings()),
      store: await createTemporaryDirectory(),
      mode: 'reason',
      llmUrl: server.url,
      llmKey: LLAMA_KEY,
      llmSeconds: 300,
      llmOutputTokens: 200,
    })
    onTestFinished(pinpage.close)
    const document = await pinpage.open(await createInvoice())
    const question = 'Who is being billed?'
    const answer = await document.ask(question)
    expect(answer).toMatchObject({ answer: 'Harbour Bakery', usage: { cached: false }, warnings: [] })
    expect(await document.ask(question)).toEqual({
      ...answer,
      usage: { inputTokens: 0, outputTokens: 0, cached: true },
    })
  })
})
