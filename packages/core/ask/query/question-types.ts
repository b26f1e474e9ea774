import { sumBy } from 'es-toolkit'
import type { EntityKind } from '../../values/entities.ts'
import type { Query, QuestionType } from './query.ts'

/** The question types that each kind of text can answer. `words` is any text that is not an entity. */
export const QUESTION_TYPES_BY_ENTITY: Record<EntityKind | 'words', QuestionType[]> = {
  date: ['date'],
  year: ['year', 'date'],
  duration: ['duration'],
  amount: ['amount', 'quantity'],
  percentage: ['quantity'],
  number: ['amount', 'quantity', 'identifier'],
  code: ['identifier'],
  words: ['name', 'place', 'title', 'explanation'],
}

/** The probability that the query expects a text of this `kind`. */
export function getTypeProbability(kind: EntityKind | 'words', { typeProbabilities }: Query): number {
  return sumBy(QUESTION_TYPES_BY_ENTITY[kind], (type) => typeProbabilities[type])
}
