import { expect, test } from 'vitest'
import { readSettings } from '../../core/settings.ts'
import { botSettings } from '../settings.ts'
import { createReceiptEvent, SENDER } from '../testing/mail.ts'
import { createMailJobs } from './receipt.ts'

const settings = readSettings(botSettings, { PINPAGE_MAIL_ALLOW: 'Example.com, one@example.org;@example.net' })

test.each([SENDER, 'ONE@example.org', 'anyone@example.net'])('queues mail from %s', (sender) => {
  expect(createMailJobs(createReceiptEvent('m1', { from: [`"Last, First" <${sender}>`] }), settings)).toEqual({
    jobs: [{ kind: 'mail', messageId: 'm1', sender }],
    refused: [],
  })
})

test.each([
  [{ from: ['two@example.org'] }, 'allow-list'],
  [{ from: ['a@sub.example.com'] }, 'allow-list'],
  [{ from: ['a@notexample.com'] }, 'allow-list'],
  [{ from: [`"${SENDER}" <a@other.example>`] }, 'allow-list'],
  [{ from: [SENDER, 'a@other.example'] }, 'one sender'],
  [{ from: [] }, 'one sender'],
  [{ verdicts: { dmarc: 'GRAY' } }, 'DMARC'],
  [{ verdicts: { dmarc: 'FAIL' } }, 'DMARC'],
  [{ verdicts: { virus: 'DISABLED' } }, 'virus'],
  [{ verdicts: { spam: 'FAIL' } }, 'spam'],
  [{ source: '' }, 'bounce'],
])('rejects %j', (options, reason) => {
  expect(createMailJobs(createReceiptEvent('m1', options), settings)).toEqual({
    jobs: [],
    refused: [{ messageId: 'm1', reason: expect.stringContaining(reason) }],
  })
})

test('answers nobody without an allow-list, and rejects a list that has a wildcard', () => {
  expect(createMailJobs(createReceiptEvent('m1'), {}).jobs).toEqual([])
  expect(() => readSettings(botSettings, { PINPAGE_MAIL_ALLOW: '*' })).toThrow(/PINPAGE_MAIL_ALLOW is not valid/)
})
