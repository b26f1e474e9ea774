/** Numbers by name. The heads select their inputs by these names, so renaming one requires a refit. */
export type Features = Record<string, number>

export function prefixFeatures(prefix: string, features: Features): Features {
  return Object.fromEntries(Object.entries(features).map(([name, value]) => [`${prefix}.${name}`, value]))
}

/** `group.name` for each name in the space-separated `nameLists`. */
export function qualifyFeatureNames(group: string, ...nameLists: string[]): string[] {
  return nameLists.flatMap((names) => names.split(' ')).map((name) => `${group}.${name}`)
}
