import { overlaps } from '../../../page.ts'
import type { Features } from '../../features.ts'
import type { DocumentList } from './find-lists.ts'

type ComparedList = Pick<DocumentList, 'items'> & { features: Features }

const GAP_FEATURE_NAMES = ['labelSimilarity', 'itemSimilarity', 'recall']

/** The keys of `compareLists`. */
export const COMPARISON_FEATURE_NAMES = ['isSubset', 'isSuperset', ...GAP_FEATURE_NAMES.map((name) => `${name}Gap`)]

/** Whether `list` is complete, and how far it is behind the best of `lists`, which include it. */
export function compareLists(list: ComparedList, lists: readonly ComparedList[]): Features {
  const getGap = (name: string): number =>
    Math.max(...lists.map(({ features }) => features[name]!)) - list.features[name]!
  return {
    isSubset: Number(lists.some((other) => isProperSubset(list, other))),
    isSuperset: Number(lists.some((other) => isProperSubset(other, list))),
    ...Object.fromEntries(GAP_FEATURE_NAMES.map((name) => [`${name}Gap`, getGap(name)])),
  }
}

function isProperSubset(subset: ComparedList, superset: ComparedList): boolean {
  return (
    subset.items.length < superset.items.length &&
    subset.items.every(({ page, span }) =>
      superset.items.some((item) => item.page === page && overlaps(item.span, span)),
    )
  )
}
