import { expect, test } from 'vitest'
import { parseQuestionLines } from './text/question.ts'

const UTF_16 = Buffer.from('\uFEFFWho is Zoë?\r\nIs it €5?', 'utf16le')

test.each([
  ['UTF-8', Buffer.from('Who is Zoë?\nIs it €5?')],
  ['UTF-16LE', UTF_16],
  ['UTF-16BE', Buffer.from(UTF_16).swap16()],
  ['Windows-1252', Buffer.from('Who is Zoë?\r\nIs it \x805?', 'latin1')],
])('decodes questions in %s', (_, bytes) => {
  expect(parseQuestionLines(bytes)).toEqual(['Who is Zoë?', 'Is it €5?'])
})
