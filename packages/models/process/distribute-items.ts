const MAX_BATCH_SIZE = 16

/**
 * Distributes `items` in batches to whichever worker is idle, and returns the results in order.
 * A secondary worker joins after it has run an empty batch, so that no item waits for its start-up.
 */
export async function distributeItems<Worker, Item, Result>(
  workers: readonly Worker[],
  items: readonly Item[],
  run: (worker: Worker, batch: Item[]) => Promise<Result>,
): Promise<Result[]> {
  const results: Promise<Result>[] = []
  let nextIndex = 0
  const runWorker = async (worker: Worker): Promise<void> => {
    try {
      while (nextIndex < items.length) {
        // Batches shrink towards the end, so that the workers finish together.
        const start = nextIndex
        nextIndex += Math.min(Math.ceil((items.length - start) / (2 * workers.length)), MAX_BATCH_SIZE)
        const result = run(worker, items.slice(start, nextIndex))
        results.push(result)
        await result
      }
    } catch {
      // The rejected promise is in `results`.
      nextIndex = items.length
    }
  }
  for (const secondaryWorker of workers.slice(1, items.length))
    run(secondaryWorker, []).then(
      () => runWorker(secondaryWorker),
      () => {},
    )
  await runWorker(workers[0]!)
  return Promise.all(results)
}
