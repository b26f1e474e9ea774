import { strToU8, zipSync } from 'fflate'
import { expect, test } from 'vitest'
import { extractTexts } from '../testing/read-file.ts'

const NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
const CONTENT_TYPES = `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"><Override PartName="/word/document.xml"
  ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`
const LEVELS = [
  ['decimal', '%1.'],
  ['decimal', '%1.%2'],
  ['lowerLetter', '(%3)'],
  ['upperRoman', 'Part %4'],
  ['bullet', 'o'],
]
  .map(
    ([format, template], index) =>
      `<w:lvl w:ilvl="${index}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${template}"/></w:lvl>`,
  )
  .join('')
const NUMBERING = `<w:abstractNum w:abstractNumId="0">${LEVELS}</w:abstractNum>
  <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
  <w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride></w:num>`
const STYLES = `<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/>
  <w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>`

const createRun = (text: string, properties = '') =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`
const createParagraph = (properties: string, runs = createRun('x')) => `<w:p><w:pPr>${properties}</w:pPr>${runs}</w:p>`
const createItem = (level: number, list = 1) =>
  createParagraph(`<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${list}"/></w:numPr>`)
const HEADING = createParagraph('<w:pStyle w:val="Heading1"/>')

async function extractText(paragraphs: string[]) {
  const contents = { document: `<w:body>${paragraphs.join('')}</w:body>`, numbering: NUMBERING, styles: STYLES }
  const parts = Object.entries(contents).map(([name, xml]) => [
    `word/${name}.xml`,
    strToU8(`<w:${name} ${NAMESPACE}>${xml}</w:${name}>`),
  ])
  return (
    await extractTexts(zipSync({ '[Content_Types].xml': strToU8(CONTENT_TYPES), ...Object.fromEntries(parts) }))
  ).join(' ')
}

test.each([
  [
    'nested levels',
    [0, 1, 1, 2, 2, 3, 0, 1, 2].map((level) => createItem(level)),
    '1. x 1.1 x 1.2 x (a) x (b) x Part I x 2. x 2.1 x (a) x',
  ],
  ['a numbered heading style', [HEADING, createItem(1), HEADING, createItem(1)], '1. x 1.1 x 2. x 2.1 x'],
  ['a list that a paragraph interrupts', [createItem(0), createParagraph(''), createItem(0)], '1. x x 2. x'],
  ['a list with a start override', [createItem(0), createItem(0, 2), createItem(0, 2)], '1. x 7. x 8. x'],
  ['bullets', [createItem(4)], '• x'],
])('shows the automatic numbers of %s', async (_, paragraphs, expected) => {
  expect(await extractText(paragraphs)).toBe(expected)
})

test('omits struck-out text, and separates a footnote mark from its figure', async () => {
  const runs =
    createRun('377 ', '<w:strike/>') + createRun('412') + createRun('1', '<w:vertAlign w:val="superscript"/>')
  expect(await extractText([createParagraph('', runs)])).toBe('412 ¹')
  expect(await extractTexts('412¹ per m²')).toEqual(['412', '¹', 'per', 'm²'])
})
