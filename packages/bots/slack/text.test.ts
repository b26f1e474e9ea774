import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { isSlackUrl } from './client.ts'
import { createReportMessage } from './message.ts'
import { readSlackText } from './questions.ts'

test.each([
  ['<@UBOT> what is the *total*? :pray:', ['What is the total?']],
  ['hey <@UBOT|pinpage>, who signed for R&amp;D', ['Who signed for R&D?']],
  ['<@UBOT> who owns <http://example.com|example.com>?', ['Who owns example.com?']],
  ['<@UBOT> what happens at 10:30:00?', ['What happens at 10:30:00?']],
  ['&gt; What is the total?\n<@UBOT> and the `due date`?', ['The due date?']],
  ['<@UBOT> invoice number', ['invoice number']],
  ['<@UBOT> here you go', []],
  ['<@UBOT>', []],
])('parses %j', (text, questions) => {
  expect(readSlackText(text).questions).toEqual(questions)
})

test("no text from a document can mention, link or exceed Slack's limits", async () => {
  const pieces = fc.constantFrom('<!channel>', '<@U1>', '<https://example.com|here>', '&', '*', '😀', 'x'.repeat(700))
  const text = fc.array(pieces, { minLength: 1 }).map((parts) => parts.join(''))
  const finding = fc.record({ question: text, headline: text, quote: text, notes: fc.array(text) })
  await fc.assert(
    fc.property(text, fc.array(finding, { maxLength: 5 }), (name, findings) => {
      const message = createReportMessage({ name, findings, notes: [name] })
      expect(message.text).not.toMatch(/[<>]/)
      expect(message.text.length).toBeLessThanOrEqual(3000)
      expect(JSON.stringify(message.blocks)).not.toMatch(/<[!@#h]|mrkdwn|\\ud83d/)
      expect(JSON.stringify(message.blocks).length).toBeLessThan(13_000)
    }),
  )
})

test.each([
  ['https://files.slack.com/files-pri/T1-F1/a.pdf', true],
  ['https://slack.com/api/', true],
  ['http://127.0.0.1:9000/files/a.pdf', true],
  ['http://127.0.0.1:9001/files/a.pdf', false],
  ['http://files.slack.com/a.pdf', false],
  ['https://files.slack.com:8443/a.pdf', false],
  ['https://files.slack.com.example.com/a.pdf', false],
  ['https://files.slack.com@example.com/a.pdf', false],
  ['https://example.com/files.slack.com', false],
  ['https://not-slack.com/a.pdf', false],
  ['a.pdf', false],
])("whether %s is Slack's", (address, expected) => {
  expect(isSlackUrl(address, 'http://127.0.0.1:9000/api/')).toBe(expected)
})
