import pLimit from 'p-limit'
import type { Client } from '../../api/client/index.ts'
import { type DocumentEntry, isReady, needsPassword } from '../document-entry.ts'
import { isPasswordError } from '../errors.ts'
import { callApi } from '../session.ts'
import type { Outcome } from './cells.ts'
import type { Query } from './columns.ts'

export type OutcomeLoader = {
  getOutcome(entry: DocumentEntry, query: Query): Outcome | undefined
  /** Queues the queries that have no outcome, unless the document is already queued, unready or locked. */
  enqueue(entry: DocumentEntry, queries: readonly Query[]): void
  /** Aborts the running requests, and empties the queue. */
  abort(): void
  clearErrors(entry: DocumentEntry): void
}

// Browsers open six HTTP/1.1 connections to a host, and uploads and page images need some.
const MAX_CONCURRENT_REQUESTS = 2

/** Outcomes are held in memory only. */
export function createOutcomeLoader(onOutcome: (entry: DocumentEntry) => void): OutcomeLoader {
  const outcomes = new WeakMap<DocumentEntry, Map<string, Outcome>>()
  const limit = pLimit(MAX_CONCURRENT_REQUESTS)
  let controller = new AbortController()
  let queuedEntries = new Set<DocumentEntry>()

  async function loadOutcomes(entry: DocumentEntry, queries: readonly Query[], signal: AbortSignal): Promise<void> {
    const entryOutcomes = outcomes.get(entry) ?? new Map<string, Outcome>()
    outcomes.set(entry, entryOutcomes)
    for (const query of queries) {
      if (signal.aborted) return
      if (entryOutcomes.has(query.key)) continue
      try {
        entryOutcomes.set(query.key, await callApi((client) => sendQuery(client, entry, query, signal), entry))
      } catch (error) {
        if (signal.aborted || isPasswordError(error)) return
        entryOutcomes.set(query.key, { error: error as Error })
      }
      onOutcome(entry)
    }
  }

  return {
    getOutcome: (entry, { key }) => outcomes.get(entry)?.get(key),
    enqueue(entry, queries) {
      const queue = queuedEntries
      if (queue.has(entry) || !isReadable(entry)) return
      queue.add(entry)
      const signal = AbortSignal.any([controller.signal, entry.controller.signal])
      void limit(loadOutcomes, entry, queries, signal).finally(() => queue.delete(entry))
    },
    abort() {
      controller.abort()
      controller = new AbortController()
      queuedEntries = new Set()
    },
    clearErrors(entry) {
      for (const [key, outcome] of outcomes.get(entry) ?? []) if ('error' in outcome) outcomes.get(entry)!.delete(key)
    },
  }
}

export function isReadable(entry: DocumentEntry): boolean {
  return isReady(entry) && !needsPassword(entry)
}

async function sendQuery(client: Client, entry: DocumentEntry, query: Query, signal: AbortSignal): Promise<Outcome> {
  const options = { password: entry.password, signal }
  return 'question' in query
    ? { answer: await client.ask(entry.id!, query.question, options) }
    : { extraction: await client.extract(entry.id!, query.schema, options) }
}
