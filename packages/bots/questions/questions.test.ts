import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { extractQuestions, extractTopics, isAcknowledgement } from './questions.ts'

const TOTAL = 'What is the total?'
const DUE = 'When is it due?'

test.each([
  ['What is the total?', [TOTAL]],
  ['what is the total', [TOTAL]],
  ['What is the total.', [TOTAL]],
  ['What is the total???', [TOTAL]],
  ['WHAT IS THE TOTAL', ['WHAT IS THE TOTAL?']],
  ['What is the total? When is it due?', [TOTAL, DUE]],
  ['What is the total?When is it due?', [TOTAL, DUE]],
  ['what is the total\nwhen is it due', [TOTAL, DUE]],
  ['What is the total\r\nWhen is it due', [TOTAL, DUE]],
  ['What is the total and when is it due?', [TOTAL, DUE]],
  ['1. What is the total?\n2) When is it due?', [TOTAL, DUE]],
  ['• What is the total\n• When is it due', [TOTAL, DUE]],
  ['Q1: What is the total?\nQ2: When is it due?', [TOTAL, DUE]],
  ['Two things: 1) what is the total? 2) when is it due?', [TOTAL, DUE]],
  ['Hi there, what is the total?', [TOTAL]],
  ['hey what is the total', [TOTAL]],
  ['Hi,\nwhat is the total?', [TOTAL]],
  ['Hello team,\n\nHow are you? I hope all is well. What is the total? Thanks!', [TOTAL]],
  ['Could you please tell me the total?', [TOTAL]],
  ['Please let me know the total.', [TOTAL]],
  ["I'd like to know the payment terms.", ['What are the payment terms?']],
  ['Can you tell me who signed the lease, please?', ['Who signed the lease?']],
  ['Could you take a look at the attached and tell me the total?', [TOTAL]],
  ['Can you help? Quick question: what is the total?', [TOTAL]],
  ['Can you answer these questions about the lease?\n\n- What is the total?', [TOTAL]],
  ['Here is the invoice, what is the total?', [TOTAL]],
  ['I got this from Acme Ltd. What is the total?', [TOTAL]],
  ['When you have a moment, could you tell me the total?', [TOTAL]],
  ['Thanks! And when is it due?', [DUE]],
  ['What is the total?\nWhat is the total', [TOTAL]],
  ['Please send me the following:\n- invoice number\n- due date', ['invoice number', 'due date']],
  ['Attached are:\n- the lease\n- the amendment\n\nWhat is the total?', [TOTAL]],
  ['What does Dr. Lee charge for item no. 4?', ['What does Dr. Lee charge for item no. 4?']],
  ['If we end the lease early, what is the fee?', ['If we end the lease early, what is the fee?']],
  ['In 2023, what was the revenue?', ['In 2023, what was the revenue?']],
  ['Under clause 4.2, who pays?', ['Under clause 4.2, who pays?']],
  ['When and where is it held?', ['When and where is it held?']],
  ['Please list the parties.', ['List the parties.']],
  ['Please find the signed lease for your records.', []],
  ['Can you check the invoice for me? For each, what is the total?', [TOTAL]],
  ['Would you mind telling me what the total is?', [TOTAL]],
  ['Any chance you could find the total in the attached invoice?', [TOTAL]],
  ['I need the total and the due date.', [TOTAL, 'What is the due date?']],
  ["Hope you're well? Question 1: What is the total? Question 2: When is it due?", [TOTAL, DUE]],
  ['What is the total? See https://example.com/?Ref=1', [TOTAL]],
  ['Evening rate?', ['Evening rate?']],
  ['Who is "the Provider?"', ['Who is "the Provider?"']],
  ['First name of the tenant?', ['First name of the tenant?']],
  ['What is the fee\nwhen the lease ends early?', ['What is the fee when the lease ends early?']],
  ['What is the name of the\nLandlord?', ['What is the name of the Landlord?']],
  ['When we spoke, I promised you the lease. Do not reply. Have a nice day!', []],
  ['Please find attached the lease. Let me know if you have any questions.', []],
  ['Please find the invoice attached.', []],
  ['Here is the lease, which we signed in May.', []],
])('parses %j', (text, questions) => {
  expect(extractQuestions(text)).toEqual(questions)
})

test('returns the same questions wherever their lines are wrapped', async () => {
  const questions = [
    'What is the amount that the Customer must pay to the Supplier when the agreement is ended early by either party?',
    'How many days of written notice must Northwind Traders give before it may raise the monthly service fee?',
  ]
  const wrapText = (text: string, width: number) =>
    text.replace(new RegExp(`(.{1,${width}})(?: |$)`, 'g'), '$1\n').trim()
  const layouts = [
    (width: number) => wrapText(questions.join(' '), width),
    (width: number) => questions.map((question, index) => wrapText(`${index + 1}. ${question}`, width)).join('\n'),
    (width: number) => questions.map((question) => wrapText(question.slice(0, -1), width)).join('\n\n'),
  ]
  await fc.assert(
    fc.property(fc.integer({ min: 66, max: 130 }), fc.constantFrom(...layouts), (width, layout) => {
      expect(extractQuestions(layout(width))).toEqual(questions)
    }),
  )
})

test('returns single lines that contain a letter, for any text', async () => {
  const pieces = fc.constantFrom(
    'what ',
    'tell me ',
    'the ',
    'hi',
    '?',
    '.',
    '\n',
    '1. ',
    ', ',
    'please ',
    'é',
    '😀',
    ':',
  )
  await fc.assert(
    fc.property(fc.array(pieces, { maxLength: 30 }), (parts) => {
      for (const question of extractQuestions(parts.join(''))) expect(question).toMatch(/^[^\n]*\p{L}[^\n]*$/u)
    }),
  )
})

test('treats a short phrase as a topic, but not a covering note', () => {
  expect(extractTopics('invoice total please\ndate of this lease')).toEqual(['invoice total', 'date of this lease'])
  for (const note of ['See attached', 'FYI', "here's the lease", 'hello', 'Thanks', 'Signed today.', 'help']) {
    expect(extractTopics(note)).toEqual([])
  }
})

test('recognises an acknowledgement', () => {
  expect(['Great, thanks a lot!', 'ok, got it', 'Great Lakes tonnage', ''].map(isAcknowledgement)).toEqual([
    true,
    true,
    false,
    false,
  ])
})
