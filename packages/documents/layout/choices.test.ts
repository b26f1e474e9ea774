import { expect, test } from 'vitest'
import { getSpanText } from '../../core/page.ts'
import { extractPages } from '../testing/read-file.ts'
import { analyseLayout } from './analyse-layout.ts'

async function extractFields(text: string) {
  const { words, fields } = analyseLayout((await extractPages(text))[0]!.words)
  return fields.map(
    ({ left, above, value }) => `${getSpanText(words, left ?? above[0]!)} = ${getSpanText(words, value)}`,
  )
}

test.each([
  ['after their marks', 'Delivery: ☐ By post ☒ By hand'],
  ['before their marks', 'Delivery:     By post ☐     By hand ☒'],
  ['in a list below it', 'Delivery:\n☐ By post\n☒ By hand'],
])("a label's value is the chosen option, with names %s", async (_, text) => {
  expect(await extractFields(text)).toEqual(['By post = ☐', 'By hand = ☒', 'Delivery: = By hand'])
})

test('a label has no value when nothing is chosen, and other lines keep theirs', async () => {
  expect(await extractFields('Order: 5521\nDelivery: ☐ Post ☐ Hand')).toEqual(['Order: = 5521', 'Post = ☐', 'Hand = ☐'])
})
