export type Random = {
  /** Uniform in [0, 1). */
  next(): number
  /** Both ends are included. */
  integer(min: number, max: number): number
  /** True with the given probability. */
  bernoulli(probability: number): boolean
  pick<Item>(items: readonly Item[]): Item
  shuffle<Item>(items: readonly Item[]): Item[]
  /** Up to `count` different items, in random order. */
  sample<Item>(items: readonly Item[], count: number): Item[]
}

/** The same seeds give the same stream on every machine. Several seeds name a stream within a run. */
export function createSeededRandom(...seeds: (number | string)[]): Random {
  let state = Array.from(seeds.join('/')).reduce((hash, character) => mixBits(hash + character.codePointAt(0)!), 1)
  const next = (): number => {
    state = (state + 0x9e3779b9) >>> 0
    return mixBits(state) / 2 ** 32
  }
  const integer = (min: number, max: number): number => min + Math.floor(next() * (max - min + 1))
  const shuffle = <Item>(items: readonly Item[]): Item[] =>
    items
      .map((item) => ({ item, key: next() }))
      .sort((a, b) => a.key - b.key)
      .map(({ item }) => item)
  return {
    next,
    integer,
    shuffle,
    bernoulli: (probability) => next() < probability,
    pick: (items) => items[integer(0, items.length - 1)]!,
    sample: (items, count) => shuffle(items).slice(0, count),
  }
}

/** MurmurHash3's finaliser. */
function mixBits(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b)
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35)
  return (second ^ (second >>> 16)) >>> 0
}
