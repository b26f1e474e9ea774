export type Lazy<Value> = {
  (): Promise<Value>
  /** Returns the cached value, if any, and clears the cache. */
  take(): Promise<Value | undefined>
}

/** Calls `create` once, on first use. A rejection isn't cached, so the next use retries. */
export function createLazy<Value>(create: () => Promise<Value>): Lazy<Value> {
  let cached: Promise<Value> | undefined
  const get = (): Promise<Value> => {
    cached ??= create().catch((error) => {
      cached = undefined
      throw error
    })
    return cached
  }
  const take = async (): Promise<Value | undefined> => {
    const pending = cached
    cached = undefined
    return pending?.catch(() => undefined)
  }
  return Object.assign(get, { take })
}
