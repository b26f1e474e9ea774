import { range } from 'es-toolkit'
import type { Answer } from '../../core/answer.ts'
import { type Box, getBoundingBox, getSpanText, type Page, type Word } from '../../core/page.ts'
import type { QueryResults } from '../../service/analysis.ts'

export type Block = { BlockType: string; Id: string; Page: number } & Record<string, unknown>

const WHOLE_PAGE: Box = { left: 0, top: 0, width: 1, height: 1 }
const KINDS = ['PAGE', 'LINE', 'WORD', 'QUERY', 'QUERY_RESULT'] as const

/** One page's blocks in Textract's order: the page, its lines, its words, and each query with its result. */
export function createPageBlocks(
  { words, lines }: Page,
  page: number,
  queryResults: QueryResults,
  document: string,
): Block[] {
  // A deterministic UUID, since relationships refer to blocks in other pages of the response.
  const getBlockId = (kind: (typeof KINDS)[number], index: number): string =>
    `${document.slice(0, 8)}-${formatHex(page, 4)}-400${KINDS.indexOf(kind)}-8000-${formatHex(index, 12)}`
  const createBlock = (kind: (typeof KINDS)[number], index: number, rest: object): Block => ({
    BlockType: kind,
    Id: getBlockId(kind, index),
    Page: page,
    ...rest,
  })

  const lineBlocks = lines.map((line, index) => {
    const lineWords = words.slice(line.from, line.to)
    return createBlock('LINE', index, {
      Text: getSpanText(words, line),
      ...describeWords(lineWords),
      ...createRelationships(
        'CHILD',
        range(line.from, line.to).map((word) => getBlockId('WORD', word)),
      ),
    })
  })
  const wordBlocks = words.map((word, index) =>
    createBlock('WORD', index, { Text: word.text, TextType: 'PRINTED', ...describeWords([word]) }),
  )
  const queryBlocks = queryResults.flatMap(({ query, answer }, index) => {
    if (getQueryPage(answer, query.pages) !== page) return []
    const results = answer.answered ? [createBlock('QUERY_RESULT', index, createQueryResult(answer))] : []
    const Query = { Text: query.question, Alias: query.alias, Pages: query.given }
    return [
      createBlock('QUERY', index, {
        Query,
        ...createRelationships(
          'ANSWER',
          results.map(({ Id }) => Id),
        ),
      }),
      ...results,
    ]
  })
  const children = [...lineBlocks, ...queryBlocks.filter(({ BlockType }) => BlockType === 'QUERY')]
  const pageBlock = createBlock('PAGE', 0, {
    Geometry: toGeometry(WHOLE_PAGE),
    ...createRelationships(
      'CHILD',
      children.map(({ Id }) => Id),
    ),
  })
  return [pageBlock, ...lineBlocks, ...wordBlocks, ...queryBlocks]
}

/** The cited page or, for an unanswered query, the first of its `pages`. */
function getQueryPage({ answered, citations }: Answer, pages = '1'): number {
  return (answered && citations[0]?.page) || Number.parseInt(pages, 10)
}

function createQueryResult({ answer, confidence, citations }: Answer): object {
  const boxes = citations[0]?.boxes ?? []
  return {
    Text: answer,
    Confidence: toPercent(confidence),
    ...(boxes.length > 0 && { Geometry: toGeometry(getBoundingBox(boxes)) }),
  }
}

function describeWords(words: Word[]): object {
  const confidence = words.reduce((total, word) => total + (word.confidence ?? 1), 0) / words.length
  return { Confidence: toPercent(confidence), Geometry: toGeometry(getBoundingBox(words.map(({ box }) => box))) }
}

function createRelationships(Type: 'CHILD' | 'ANSWER', Ids: string[]): object {
  return Ids.length > 0 ? { Relationships: [{ Type, Ids }] } : {}
}

function toGeometry({ left, top, width, height }: Box): object {
  const [Left, Top, Width, Height, right, bottom] = [left, top, width, height, left + width, top + height].map(
    roundCoordinate,
  )
  return {
    BoundingBox: { Width, Height, Left, Top },
    Polygon: [
      { X: Left, Y: Top },
      { X: right, Y: Top },
      { X: right, Y: bottom },
      { X: Left, Y: bottom },
    ],
  }
}

function toPercent(fraction: number): number {
  return Math.round(fraction * 10_000) / 100
}

function roundCoordinate(fraction: number): number {
  return Math.round(fraction * 100_000) / 100_000
}

function formatHex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, '0')
}
