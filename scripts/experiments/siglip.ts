// Retrieval with and without SigLIP.

import { maxBy } from 'es-toolkit'
import { parseQuery } from '../../packages/core/ask/query/parse-query.ts'
import { getPageEmbeddings } from '../../packages/core/ask/retrieval/page-vectors.ts'
import { retrievePassages } from '../../packages/core/ask/retrieval/retrieve-passages.ts'
import { collectExamples, type TrainingContext } from '../../packages/training/train/training-context.ts'
import { type DataDirectories, loadFromFirstDocuments } from './corpus.ts'
import { formatPercentage, printTable } from './table.ts'

/** In documents. Each page takes seconds, so those of more than `MAX_PAGES` are skipped. */
const DEV_DOCUMENT_COUNTS = { 'dev/bundles': 2, 'dev/reports': 12 }
const MAX_PAGES = 20

export async function runSiglipExperiment(context: TrainingContext, directories: DataDirectories): Promise<void> {
  const { engine } = context
  const rows = []
  for (const [set, count] of Object.entries(DEV_DOCUMENT_COUNTS)) {
    const questions = (await loadFromFirstDocuments({ [set]: count }, directories)).filter(
      ({ answerable }) => answerable,
    )
    const trials = await collectExamples(set, questions, context, async (documents, { question, pages }) => {
      if (documents.selectedPages.length > MAX_PAGES) return []
      const query = await parseQuery({ question, documents, engine })
      const pageEmbeddings = await getPageEmbeddings({ documents, query, engine })
      const topPages = [
        maxBy(documents.selectedPages, (page) => pageEmbeddings.similarities[page - 1]!),
        (await retrievePassages({ documents, query, engine })).pages[0],
        (await retrievePassages({ documents, query, engine, pageEmbeddings })).pages[0],
      ]
      return [topPages.map((page) => pages.includes(page!))]
    })
    rows.push([
      set,
      trials.length,
      ...[0, 1, 2].map((method) => formatPercentage(trials, (outcomes) => outcomes[method]!)),
    ])
  }
  printTable('Page accuracy', ['', 'questions', 'SigLIP alone', 'retrieval without it', 'retrieval with it'], rows)
}
