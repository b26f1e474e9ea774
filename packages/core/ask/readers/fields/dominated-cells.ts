import { YEAR } from '../../../values/entities.ts'
import type { Query } from '../../query/query.ts'
import type { FieldMatch, LabelMatch } from './match-fields.ts'

const MIN_PRECISION = 0.99

/** In a table, several fields share each label. */
export function isTableMatch({ left, above }: FieldMatch): boolean {
  return left.fieldCount > 1 && above.fieldCount > 1
}

/** Whether the query contains every term of the label. */
export function isNamedLabel({ precision }: LabelMatch): boolean {
  return precision >= MIN_PRECISION
}

/** Whether the query names another cell of the same table row or column: by its year, or by all of its heading. */
export function isDominatedCell(match: FieldMatch, matches: readonly FieldMatch[], query: Query): boolean {
  const years = query.text.match(YEAR) ?? []
  const hasYear = ({ text }: LabelMatch): boolean => years.some((year) => text.includes(year))
  const isBetter = (other: LabelMatch, own: LabelMatch): boolean =>
    (hasYear(other) && !hasYear(own) && own.text.match(YEAR) !== null) ||
    (isNamedLabel(other) && other.recall > own.recall && !isNamedLabel(own))
  const { page, field, left, above } = match
  if (!isTableMatch(match)) return false
  return matches.some(
    (other) =>
      other.page === page &&
      other.recallWithSection > match.recallWithSection &&
      (other.field.left?.from === field.left?.from
        ? isBetter(other.above, above)
        : other.above === above && isBetter(other.left, left)),
  )
}
