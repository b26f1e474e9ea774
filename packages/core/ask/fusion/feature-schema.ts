import { uniq } from 'es-toolkit'
import { createMatrix, type Matrix } from '../../matrix.ts'
import { ENTITY_KINDS } from '../../values/entities.ts'
import { type Features, qualifyFeatureNames } from '../features.ts'
import { QUESTION_TYPES } from '../query/query.ts'
import { QUESTION_KINDS } from '../query/question-kind.ts'

export type FeatureSchema = {
  sources: readonly string[]
  /** The columns of the fusion head's input, as `group.name`. */
  names: readonly string[]
}

/** A candidate's features by group. Each source is a group. */
export type FeatureGroups = Record<string, Features>

const SOURCE_FEATURE_NAMES = 'present strength ofBest near partOf holds'
const COMMON_FEATURE_NAMES = [
  ...qualifyFeatureNames(
    'question',
    ...QUESTION_TYPES,
    ...QUESTION_KINDS,
    'length sided compares missingTerms missingFirst missingName',
    'missingElement otherLanguage',
  ),
  ...qualifyFeatureNames('best', 'relevance covers prose passage field fieldRead heading look'),
  ...qualifyFeatureNames(
    'text',
    ...ENTITY_KINDS,
    'sought said otherSaid words characters digits capitalised symbols',
    'looseEdge endsInTerm hasColon repeatsQuestion coversQuestion',
  ),
  ...qualifyFeatureNames('kind', ...QUESTION_KINDS, 'probability'),
  ...qualifyFeatureNames('premise', 'missingYear blankField needsReasoning'),
  ...qualifyFeatureNames('rivals', 'inRange rightSide rightExtreme largest pages cutShort runsOn sameKind'),
  ...qualifyFeatureNames('reference', 'namedPage otherPage'),
  ...qualifyFeatureNames('page', 'rank chance covers first scanned ocrError agreeing sight'),
  ...qualifyFeatureNames(
    'place',
    'present before after context names startsCell endsCell crossesCells inTable afterColon beforeColon',
    'beforeStop splitsName top bold doubt repeats ofLargest inMargin',
  ),
]

/** The common features, the agreement features of each reader's sources, and each reader's own features. */
export function createFeatureSchema(
  readers: readonly { sources: readonly string[]; featureNames: readonly string[] }[],
): FeatureSchema {
  const sources = uniq(readers.flatMap((reader) => reader.sources))
  const names = uniq([
    ...COMMON_FEATURE_NAMES,
    ...sources.flatMap((source) => qualifyFeatureNames(source, SOURCE_FEATURE_NAMES)),
    ...readers.flatMap(({ featureNames }) => featureNames),
  ])
  return { sources, names }
}

/** A row for each candidate. A missing feature is 0. */
export function createFeatureMatrix(rows: readonly FeatureGroups[], { names }: FeatureSchema): Matrix {
  const columns = names.map((name) => [name.slice(0, name.indexOf('.')), name.slice(name.indexOf('.') + 1)] as const)
  return createMatrix(
    rows.map((groups) => columns.map(([group, name]) => groups[group]?.[name] ?? 0)),
    columns.length,
  )
}
