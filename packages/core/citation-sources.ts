import { mapValues } from 'es-toolkit'
import type { Answer, Citation } from './answer.ts'
import type { Extraction } from './extract/extraction.ts'
import { locatePage } from './indexing/render-page.ts'

export type JoinedFile = { id: string; pageCount: number; name?: string }

/** If `answer` is from several joined `files`, adds the file of each citation. The answer gets that of its first. */
export function addCitationSources(answer: Answer, files: readonly JoinedFile[]): Answer {
  if (files.length < 2) return answer
  const addSource = createSourceAdder(files)
  const citations = answer.citations.map(addSource)
  const alternatives = answer.alternatives.map((other) => ({ ...other, citations: other.citations.map(addSource) }))
  return { ...answer, file: citations[0]?.file, citations, alternatives }
}

/** If `extraction` is from several joined `files`, adds the file of each citation. */
export function addEvidenceSources(extraction: Extraction, files: readonly JoinedFile[]): Extraction {
  if (files.length < 2) return extraction
  const addSource = createSourceAdder(files)
  const evidence = mapValues(extraction.evidence, (entry) => ({ ...entry, citations: entry.citations.map(addSource) }))
  return { ...extraction, evidence }
}

function createSourceAdder(files: readonly JoinedFile[]): (citation: Citation) => Citation {
  const documents = files.map((manifest) => ({ manifest }))
  return (citation) => {
    const { document, page } = locatePage(documents, citation.page)
    return { ...citation, document: document.manifest.id, file: document.manifest.name, filePage: page }
  }
}
