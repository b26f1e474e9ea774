import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createTestPdf, getTextBox, layOutLines } from '../testing/create-pdf.ts'
import { writeRaw } from '../testing/edge-case-files.ts'
import { expectBox } from '../testing/expect-box.ts'
import { extractPages, extractTexts } from '../testing/read-file.ts'

const createRawPdf = (operators: string, mapCharacter?: (code: number) => number) =>
  createTestPdf([[]], { edit: (page) => writeRaw(page, `BT /F 12 Tf 72 700 Td ${operators} ET`, mapCharacter) })

test.each([
  ['gaps with no space character', '[(Net) -300 (amount) -4000 (12.50)] TJ', 'Net|amount|12.50'],
  ['kerning', '[(W) 80 (a) 30 (v) 25 (e) -40 (s)] TJ', 'Waves'],
  ['letter spacing', '4 Tc (TAX INVOICE OF MAY) Tj', 'TAX|INVOICE|OF|MAY'],
  ['letters placed one by one', '[(D) -400 (U) -400 (E) -750 (N) -400 (O) -400 (W)] TJ', 'DUE|NOW'],
  ['a space typed after each letter', '(F I N A L   N O T I C E) Tj', 'FINAL|NOTICE'],
  ['letters with shadows', '(O) Tj 1.5 -1 Td (O) Tj 8 1 Td (K) Tj 1.5 -1 Td (K) Tj', 'OK'],
  ['column headers', '(M T W T F) Tj', 'M|T|W|T|F'],
  ['a row of digits', '[(1) -500 (0) -500 (2) -500 (1)] TJ', '1|0|2|1'],
  ['a footnote mark', '($1,200) Tj /F 7 Tf 5 Ts (3) Tj', '$1,200|³'],
  ['a footnote mark that is drawn last', '(412) Tj 0 -20 Td (377) Tj /F 7 Tf 21 24 Td (1,2) Tj', '412|377|¹,²'],
  ['a letter as a footnote mark', '(412) Tj /F 7 Tf 5 Ts (b) Tj', '412|ᵇ'],
  ['raised cents', '($19) Tj /F 7 Tf 4 Ts (99) Tj', '$19|99'],

  ['a raised ordinal', '(21) Tj /F 7 Tf 5 Ts (st) Tj', '21st'],
  ['a hyphen at the end of a line', '(the agree-) Tj 0 -14 Td (ment ends) Tj', 'the|agree-|ment|ends'],
  ['an accent drawn apart from its letter', '[(caf) -110 (\\302) 443 (e noir)] TJ', 'café|noir'],
  [
    'a value typed against its label',
    '(Date:03/01/20 Total......12 Name:____Lee) Tj',
    'Date:|03/01/20|Total|......|12|Name:|____|Lee',
  ],
  ['times and addresses', '(at 10:30 on https://a.example/b:c) Tj', 'at|10:30|on|https://a.example/b:c'],
])('forms words from %s', async (_, operators, words) => {
  expect((await extractTexts(await createRawPdf(operators))).join('|')).toBe(words)
})

test('expands ligatures and keeps accents', async () => {
  const pdf = await createRawPdf(
    '(o#ce sta$ Z%rich) Tj',
    (code) => ({ 35: 0xfb03, 36: 0xfb00, 37: 0xfc })[code] ?? code,
  )
  expect(await extractTexts(pdf)).toEqual(['office', 'staff', 'Zürich'])
  expect(await extractTexts(await createTestPdf([layOutLines(['Łódź Αθήνα Москва'])]))).toEqual([
    'Łódź',
    'Αθήνα',
    'Москва',
  ])
})

test('gives the size that the text matrix makes, and bold weight', async () => {
  const [scaled] = await extractPages(await createRawPdf('/F 1 Tf 9 0 0 18 72 700 Tm (Tall) Tj'))
  expect(scaled!.words[0]!.size).toBeCloseTo(18)
  const [page] = await extractPages(
    await createTestPdf([[{ text: 'Heavy', x: 72, y: 60, bold: true }, ...layOutLines(['Light'])]]),
  )
  expect(page!.words.map((word) => word.bold)).toEqual([true, undefined])
})

test('frames text that runs up the margin as a horizontal line below the rest', async () => {
  const margin = { text: 'Draft copy', x: 30, y: 130, angle: -90 }
  const [page] = await extractPages(await createTestPdf([[...layOutLines(['The body of the page']), margin]]))
  const [draft, copy, body] = ['Draft', 'copy', 'body'].map((text) => page!.words.find((word) => word.text === text)!)
  expect(draft!.box.height).toBeGreaterThan(draft!.box.width)
  expect(draft!.frame.top).toBeCloseTo(copy!.frame.top, 1)
  expect(draft!.frame.right).toBeLessThan(copy!.frame.left)
  expect(draft!.frame.top).toBeGreaterThan(body!.frame.bottom + 500)
})

test('extracts any words at the positions where they were drawn', async () => {
  const word = fc.stringMatching(/^[A-Za-z0-9$%é]{2,9}$/)
  const line = fc.record({
    words: fc.array(word, { minLength: 1, maxLength: 3 }),
    size: fc.integer({ min: 5, max: 16 }),
  })
  await fc.assert(
    fc.asyncProperty(line, fc.nat(100), async (drawn, x) => {
      const text = { text: drawn.words.join(' '), size: drawn.size, x, y: 300 }
      const [page] = await extractPages(await createTestPdf([[text]]))
      expect(page!.words.map((found) => found.text)).toEqual(drawn.words)
      expectBox(page!.words[0]!.box, getTextBox(text, drawn.words[0]))
    }),
    { numRuns: 40 },
  )
})
