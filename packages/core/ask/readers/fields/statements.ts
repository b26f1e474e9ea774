import { uniqBy } from 'es-toolkit'
import { STATEMENT_WORDS } from '../../../english/document-text.ts'
import { getSpanText, getSpanWords, type NumberedPage, type Span } from '../../../page.ts'
import type { Proposal } from '../../candidate.ts'
import type { Query } from '../../query/query.ts'
import type { ReaderContext } from '../reader.ts'
import { isDominatedCell, isTableMatch } from './dominated-cells.ts'
import { findHeadings } from './headings.ts'
import { type FieldMatch, getValueWords, matchFields, selectBetterLabel } from './match-fields.ts'

/** Fields and headings as sentences for the text reader. Each `value` is a span of `words`. */
export type Statements = {
  words: string[]
  fields: { match: FieldMatch; name: string; value: Span }[]
  headings: { heading: Proposal; value: Span }[]
  /** All matched fields, best first, including those that have no sentence. */
  matches: FieldMatch[]
}

type StatementContext = Pick<ReaderContext, 'documents' | 'query' | 'pages' | 'engine' | 'signal'>

const MAX_FIELDS = 10
const MAX_FIELDS_PER_LABEL = 3
const MAX_FIELD_WORDS = 90
const MIN_SCORE = 0.45
// Below the best field's score.
const MAX_SCORE_GAP = 0.85

// Keyed by a question's `pages` array, so that the field and comparison readers share one computation.
const statementCache = new WeakMap<readonly NumberedPage[], Promise<Statements>>()

export function getStatements(context: StatementContext): Promise<Statements> {
  const statements = statementCache.get(context.pages) ?? createStatements(context)
  statementCache.set(context.pages, statements)
  return statements
}

async function createStatements({ documents, query, pages, ...context }: StatementContext): Promise<Statements> {
  const matches = await matchFields(pages, query, context)
  const statements: Statements = { words: [], fields: [], headings: [], matches }
  const { words } = statements
  const appendSentence = (name: string, value: string[]): Span => {
    const from = words.push(...name.split(' '), STATEMENT_WORDS.verb)
    return { from, to: words.push(...value, '.') - 1 }
  }
  const selected = selectFields(matches, query)
  for (const match of selected) {
    if (words.length > MAX_FIELD_WORDS) break
    const name = getFieldName(match)
    const { page, field, recall, recallWithSection } = match
    const isAmbiguous = selected.some((other) => other !== match && getFieldName(other) === name)
    const section = field.section && (isAmbiguous || recallWithSection > recall) ? field.section : undefined
    const fullName = section ? `${getSpanText(page.words, section).replace(/:$/, '')}: ${name}` : name
    statements.fields.push({ match, name, value: appendSentence(fullName, getValueWords(page, field)) })
  }
  for (const heading of findHeadings(query, pages, documents)) {
    const value = appendSentence(STATEMENT_WORDS.headingLabel, getSpanWords(heading.page, heading.span!))
    statements.headings.push({ heading, value })
  }
  return statements
}

function selectFields(matches: readonly FieldMatch[], query: Query): FieldMatch[] {
  const minScore = Math.max(MIN_SCORE, (matches[0]?.score ?? 0) - MAX_SCORE_GAP)
  const distinct = uniqBy(
    matches.filter((match) => match.score >= minScore && !isDominatedCell(match, matches, query)),
    (match) => `${getFieldName(match)} ${getSpanText(match.page.words, match.field.value)}`,
  )
  // Without this limit, one column of a long table would displace every other label.
  const labelCounts = new Map<string, number>()
  const limited = distinct.filter((match) => {
    const label = [match.left, match.above]
      .map((side) => (side.recall > 0 || side === selectBetterLabel(match) ? side.text : ''))
      .join('\n')
    labelCounts.set(label, (labelCounts.get(label) ?? 0) + 1)
    return labelCounts.get(label)! <= MAX_FIELDS_PER_LABEL
  })
  return limited.slice(0, MAX_FIELDS)
}

function getFieldName(match: FieldMatch): string {
  const { left, above } = match
  const usesBoth = left.text && above.text && (isTableMatch(match) || (left.recall > 0 && above.recall > 0))
  return usesBoth ? `${left.text} ${STATEMENT_WORDS.labelConnector} ${above.text}` : selectBetterLabel(match).text
}
