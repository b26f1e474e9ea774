import { expect, test } from 'vitest'
import { decodeJson } from '../packages/core/bytes.ts'
import { createInvoice, QUESTION, useService } from './testing/service.ts'

const { createManualService } = useService()

test.each([['too long to read whole', Buffer.from(`${QUESTION}${' '.repeat(1e6)}\nWho?`), /limit of 1 MB/]])(
  'an inbox result reports the error for questions that are %s',
  async (_, questions, message) => {
    const { store, deliver, drain } = createManualService()
    await store.put('inbox/acme/questions.txt', questions)
    await store.put('inbox/acme/a.pdf', await createInvoice())
    await deliver({ kind: 'inbox', key: 'inbox/acme/a.pdf' })
    await drain()
    expect(decodeJson((await store.get('results/acme/a.pdf.json'))!.bytes)).toMatchObject({
      status: 'failed',
      error: { message: expect.stringMatching(message), retryable: false },
    })
  },
)
