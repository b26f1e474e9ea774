import type { Answer, Citation } from '../answer.ts'
import type { CollectionDocument } from './collection.ts'

/** Adds the file to a document's answer and to each of its citations. */
export function addSource(answer: Answer, { manifest, file }: CollectionDocument): Answer {
  const addFile = (citation: Citation): Citation => ({
    ...citation,
    document: manifest.id,
    file,
    filePage: citation.page,
  })
  return {
    ...answer,
    file,
    citations: answer.citations.map(addFile),
    alternatives: answer.alternatives.map((other) => ({ ...other, citations: other.citations.map(addFile) })),
  }
}

/** A refusal that concerns no particular document. */
export function createCollectionRefusal(reason: Answer['reason'], confidence: number, warnings: string[] = []): Answer {
  const emptyFields = { pages: [], citations: [], alternatives: [], document: '' }
  return { answered: false, answer: null, reason, confidence, ...emptyFields, warnings }
}
