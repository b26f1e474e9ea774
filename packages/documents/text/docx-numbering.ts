import { escape as escapeXml } from 'es-toolkit/string'
import { strFromU8, strToU8, type Unzipped } from 'fflate'
import { DomUtils, parseDocument } from 'htmlparser2'
import { formatRoman } from '../../core/text/roman-numerals.ts'

type Element = ReturnType<typeof DomUtils.getElementsByTagName>[number]
type Level = {
  format: string
  template: string
  start: number
  isLegal: boolean
  restartsAfter: number
  style?: string
}
/** Lists of one abstract definition share `counters`. `restarts` are the levels that restart on this list's first use. */
type List = { levels: Level[]; counters: (number | undefined)[]; restarts: Set<number> }

const DOCUMENT_PART = 'word/document.xml'
const LEVEL_COUNT = 9
const MAX_STYLE_DEPTH = 20
const MAX_LETTER_VALUE = 780
const MAX_TEMPLATE_LENGTH = 200

/** Returns `parts` with each automatic number, such as "4.2" or "(b)", as text at the start of its paragraph. */
export function insertListNumbers(parts: Unzipped): Unzipped {
  const [document, numbering] = [parts[DOCUMENT_PART], parts['word/numbering.xml']]
  if (!document || !numbering) return parts
  const lists = readLists(strFromU8(numbering))
  const stylesXml = strFromU8(parts['word/styles.xml'] ?? new Uint8Array())
  const styles = new Map(findElements(stylesXml, 'w:style').map((style) => [style.attribs['w:styleId'], style]))
  const xml = strFromU8(document)
  let [output, offset] = ['', 0]
  for (const properties of findElements(xml, 'w:pPr')) {
    if (!isCounted(properties)) continue
    const label = getNextLabel(properties, styles, lists)
    if (!label) continue
    const end = properties.endIndex! + 1
    output += `${xml.slice(offset, end)}<w:r><w:t xml:space="preserve">${escapeXml(label)} </w:t></w:r>`
    offset = end
  }
  return { ...parts, [DOCUMENT_PART]: strToU8(output + xml.slice(offset)) }
}

function findElements(xml: string, name: string): Element[] {
  return DomUtils.getElementsByTagName(name, parseDocument(xml, { xmlMode: true, withEndIndices: true }))
}

function getChildren(parent: Element | undefined, name: string): Element[] {
  return DomUtils.getElementsByTagName(name, parent?.children ?? [], false)
}

function getChild(parent: Element | undefined, ...path: string[]): Element | undefined {
  return path.reduce((element, name) => getChildren(element, name)[0], parent)
}

function getValue(parent: Element | undefined, ...path: string[]): string | undefined {
  return getChild(parent, ...path)?.attribs['w:val']
}

/** False for the properties of a deleted paragraph, of an earlier revision, or of a text box's duplicate. */
function isCounted(properties: Element): boolean {
  if ((properties.parent as Element).name !== 'w:p' || getChild(properties, 'w:rPr', 'w:del')) return false
  for (let node = properties.parent; node; node = node.parent) if ((node as Element).name === 'mc:Choice') return false
  return true
}

function readLists(xml: string): Map<string | undefined, List> {
  const [root] = findElements(xml, 'w:numbering')
  const abstracts = getChildren(root, 'w:abstractNum')
  const byId = new Map(abstracts.map((abstract) => [abstract.attribs['w:abstractNumId'], abstract]))
  const byStyle = new Map(abstracts.map((abstract) => [getValue(abstract, 'w:styleLink'), abstract]))
  const counters = new Map(abstracts.map((abstract): [Element | undefined, List['counters']] => [abstract, []]))
  return new Map(
    getChildren(root, 'w:num').map((list) => {
      const own = byId.get(getValue(list, 'w:abstractNumId'))
      const link = getValue(own, 'w:numStyleLink')
      const abstract = link ? byStyle.get(link) : own
      const restarts = new Set<number>()
      const levels = Array.from({ length: LEVEL_COUNT }, (_, index): Level => {
        const isAtLevel = ({ attribs }: Element): boolean => attribs['w:ilvl'] === String(index)
        const override = getChildren(list, 'w:lvlOverride').find(isAtLevel)
        const level = getChild(override, 'w:lvl') ?? getChildren(abstract, 'w:lvl').find(isAtLevel)
        const start = getValue(override, 'w:startOverride')
        if (start !== undefined) restarts.add(index)
        return {
          format: getValue(level, 'w:numFmt') ?? 'decimal',
          template: getValue(level, 'w:lvlText')?.slice(0, MAX_TEMPLATE_LENGTH) ?? '',
          start: Number.parseInt(start ?? getValue(level, 'w:start') ?? '0', 10) || 0,
          isLegal: getChild(level, 'w:isLgl') !== undefined,
          restartsAfter: Number(getValue(level, 'w:lvlRestart') ?? index),
          style: getValue(level, 'w:pStyle'),
        }
      })
      return [list.attribs['w:numId'], { levels, restarts, counters: counters.get(abstract) ?? [] }]
    }),
  )
}

/** Advances the counter of the paragraph that has `properties`, and returns its label. */
function getNextLabel(
  properties: Element,
  styles: ReadonlyMap<string | undefined, Element>,
  lists: ReadonlyMap<string | undefined, List>,
): string | undefined {
  const styleId = getValue(properties, 'w:pStyle')
  const inherited = [getChild(properties, 'w:numPr')]
  for (let style = styles.get(styleId); style && inherited.length < MAX_STYLE_DEPTH;) {
    inherited.push(getChild(style, 'w:pPr', 'w:numPr'))
    style = styles.get(getValue(style, 'w:basedOn'))
  }
  const resolve = (name: string): string | undefined => inherited.map((own) => getValue(own, name)).find(Boolean)
  const list = lists.get(resolve('w:numId') ?? '')
  if (!list) return undefined
  const { levels, counters, restarts } = list
  const index = Number(
    resolve('w:ilvl') ??
      Math.max(
        0,
        levels.findIndex(({ style }) => style && style === styleId),
      ),
  )
  const level = levels[index]
  if (!level) return undefined
  if (restarts.delete(index)) counters[index] = undefined
  levels.forEach(({ start, restartsAfter }, other) => {
    if (other < index) counters[other] ??= start
    else if (other === index) counters[other] = (counters[other] ?? start - 1) + 1
    else if (index < restartsAfter) counters[other] = undefined
  })
  if (level.format === 'bullet') return undefined
  return level.template.replace(/%([1-9])/g, (_, digit: string) => {
    const { format, start } = levels[Number(digit) - 1]!
    return formatCounter(
      counters[Number(digit) - 1] ?? start,
      level.isLegal && format !== 'decimalZero' ? 'decimal' : format,
    )
  })
}

function formatCounter(value: number, format: string): string {
  if (format === 'none' || format === 'bullet') return ''
  if (format === 'decimalZero') return String(value).padStart(2, '0')
  // Word continues from "z" with "aa" and "bb".
  const text =
    format.endsWith('Letter') && value >= 1 && value <= MAX_LETTER_VALUE
      ? String.fromCharCode(97 + ((value - 1) % 26)).repeat(Math.ceil(value / 26))
      : format.endsWith('Roman')
        ? formatRoman(value)
        : String(value)
  return format.startsWith('upper') ? text.toUpperCase() : text
}
