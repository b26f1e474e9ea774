import { createSeededRandom } from '../datasets/random.ts'
import { writeFooters } from './blocks/headings.ts'
import { createDraft, type Draft } from './draft.ts'
import { writeAgreement } from './kinds/agreement.ts'
import { writeForm } from './kinds/form.ts'
import { writeAgenda, writeFax, writeLetter, writeMemo, writeReport } from './kinds/office.ts'
import { writeInvoice, writePurchaseOrder, writeReceipt, writeStatement } from './kinds/trade.ts'
import { chooseQuestions, type GeneratedQuestion } from './questions.ts'
import type { Sheet } from './sheet.ts'

/** Each fills a draft, and returns the running name for the footer of later pages. */
const WRITERS = {
  invoice: writeInvoice,
  order: writePurchaseOrder,
  statement: writeStatement,
  receipt: writeReceipt,
  letter: writeLetter,
  memo: writeMemo,
  fax: writeFax,
  form: writeForm,
  agenda: writeAgenda,
  report: writeReport,
  agreement: writeAgreement,
} satisfies Record<string, (draft: Draft) => string>

export type Kind = keyof typeof WRITERS

/** Kinds are assigned round-robin, and those that vary most appear more often. */
const KIND_CYCLE: Kind[] = [
  ...(Object.keys(WRITERS) as Kind[]),
  'invoice',
  'form',
  'report',
  'agreement',
  'invoice',
  'form',
]
const MAX_PAGES = 3

export type Composition = { kind: Kind; sheet: Sheet; questions: GeneratedQuestion[] }

/** Lays out one document of a run. It depends on the seed and its index alone. */
export function composeDocument(seed: number, index: number): Composition {
  const random = createSeededRandom(seed, index)
  const kind = KIND_CYCLE[index % KIND_CYCLE.length]!
  for (;;) {
    const draft = createDraft(kind, random)
    writeFooters(draft, WRITERS[kind](draft))
    if (draft.sheet.pages.length <= MAX_PAGES) return { kind, sheet: draft.sheet, questions: chooseQuestions(draft) }
  }
}
