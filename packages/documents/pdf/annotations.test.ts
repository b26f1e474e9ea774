import { beforeAll, expect, test } from 'vitest'
import { getSpanText, type PageLayout } from '../../core/page.ts'
import { analyseLayout } from '../layout/analyse-layout.ts'
import { createForm, NOTE_BOX } from '../testing/create-form.ts'
import { getTextBox } from '../testing/create-pdf.ts'
import { expectBox } from '../testing/expect-box.ts'
import { extractPages } from '../testing/read-file.ts'

let page: PageLayout
let lines: string[]
beforeAll(async () => {
  page = analyseLayout((await extractPages(await createForm()))[0]!.words)
  lines = page.lines.map((line) => getSpanText(page.words, line))
})
const getWordBox = (text: string) => page.words.find((word) => word.text === text)?.box

test("puts a field's value on its label's line, where it is shown", () => {
  expect(lines).toContain('Company name: Fernwick Bakery')
  expect(lines).toContain('Country: Portugal')
  expectBox(getWordBox('Bakery'), getTextBox({ text: 'Fernwick Bakery', x: 202, y: 110 }, 'Bakery'))
})

test('represents check boxes and radio buttons as words', () => {
  expect(lines).toContain('Payment method: [unchecked] Cash [checked] Card')
  expect(lines).toContain('[checked] Send the newsletter')
  expect(lines).toContain('[unchecked] Share my address')
})

test('omits hidden fields and passwords', () => {
  expect(lines.join(' ')).not.toMatch(/9931|Never/)
})

test('reads a comment where it is typed, and a sticky note last, pointing at its icon', () => {
  expect(lines).toContain('Approval code: ZX-4410')
  expectBox(getWordBox('Approval'), getTextBox({ text: 'Approval', x: 74, y: 372, size: 10 }))
  expect(lines.at(-1)).toBe('The joining fee is $85.')
  expectBox(getWordBox('$85.'), NOTE_BOX)
})
