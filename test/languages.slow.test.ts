import { afterAll, expect, test, vi } from 'vitest'
import { ask } from '../packages/core/ask/ask.ts'
import { withDocumentSet } from '../packages/core/ask/document-set.ts'
import { createEngine } from '../packages/core/engine.ts'
import { indexBytes } from '../packages/core/indexing/index-document.ts'
import { createMemoryStore } from '../packages/core/testing/memory-store.ts'
import { getLanguageData } from '../packages/documents/ocr/language-data.ts'
import { createTestPdf, layOutLines } from '../packages/documents/testing/create-pdf.ts'
import { createScan, drawScan } from '../packages/documents/testing/create-scan.ts'
import { INVOICE } from '../packages/documents/testing/invoice.ts'
import { createLocalEngine } from '../packages/local/engine.ts'

const local = await createLocalEngine({ mode: 'fast', workers: 1, threshold: 0 })
const engine = createEngine({ ...local.engine, store: createMemoryStore() })
afterAll(local.close)

const RUSSIAN = ['Покупатель обязуется оплатить товар', 'в течение тридцати дней после получения.']
const askDocument = async (bytes: Uint8Array) =>
  ask({ documents: [await indexBytes(bytes, engine)], question: 'Who is the captain?', engine })

const LEASES = {
  deu: [
    'Der Mietvertrag beginnt am 1. April 2024 und läuft auf unbestimmte Zeit.',
    'Die monatliche Miete beträgt 1.250 Euro und ist im Voraus fällig.',
    'Für die Wohnung wird eine Kaution von 3.750 Euro hinterlegt.',
    'Frau Greta Müller vermietet die Wohnung, die über einen Balkon verfügt.',
  ],
  rus: [
    'Покупатель обязуется оплатить товар в течение тридцати дней.',
    'Договор подписал генеральный директор Иван Петров.',
    'Компания была основана в 1998 году и производит мебель.',
  ],
}
const indexText = (lines: string[]) => indexBytes(Buffer.from(lines.join('\n\n')), engine)

test.each([
  ['deu', 'Wie hoch ist die monatliche Miete?', '1.250'],
  ['deu', 'How much is the monthly rent?', '1.250'],
  ['rus', 'Кто подписал договор?', 'Иван Петров'],
  ['rus', 'In what year was the company founded?', '1998'],
] as const)('%s: "%s" is answered with "%s"', async (language, question, expected) => {
  const { answer } = await ask({ documents: [await indexText(LEASES[language])], question, engine })
  expect(answer).toContain(expected)
})

test.each([
  ['Wer vermietet die Wohnung?', 'Und wann beginnt der Vertrag?', 'Wann beginnt der Vertrag?'],
  ['Wie hoch ist die Miete 2023?', 'Und 2024?', 'Wie hoch ist die Miete 2024?'],
])('after "%s", "%s" is "%s"', async (previous, question, expected) => {
  const documents = [await indexText(LEASES.deu)]
  const answer = await ask({ documents, question, history: [{ question: previous }], engine })
  expect(answer.resolvedQuestion).toBe(expected)
})

test('an English document uses no multilingual model', async () => {
  const encoders = { ...engine.encoders, embedMultilingual: vi.fn(), rerankMultilingual: vi.fn() }
  const documents = [await indexBytes(await createTestPdf([INVOICE]), engine)]
  await ask({ documents, question: 'Wie hoch ist die Summe?', engine: { ...engine, encoders } })
  expect(encoders.embedMultilingual).not.toHaveBeenCalled()
  expect(encoders.rerankMultilingual).not.toHaveBeenCalled()
})

test('OCR detects German, downloads its data and reads umlauts', async () => {
  const scan = await createScan(await createTestPdf([layOutLines(LEASES.deu)]), 1, 1600)
  const documents = [await indexBytes(scan, engine)]
  const page = await withDocumentSet(documents, undefined, engine, (set) => set.loadPage(1))
  expect(page.words.map(({ text }) => text)).toContain('Müller')
})

test('OCR detects Russian and reads Cyrillic', async ({ skip }) => {
  await getLanguageData('rus', local.settings.ocrData).catch(() => skip('the npm registry has no Russian OCR data'))
  const scan = await createScan(await createTestPdf([layOutLines([...LEASES.rus, ...RUSSIAN])]), 1, 1600)
  const { answer } = await ask({
    documents: [await indexBytes(scan, engine)],
    question: 'Кто подписал договор?',
    engine,
  })
  expect(answer).toContain('Иван Петров')
})

test('a scan with too few words to identify its script is named in a warning, unlike an English page or a blank one beside it', async () => {
  const pdf = await createTestPdf([INVOICE.slice(0, 2), layOutLines(RUSSIAN), []])
  const scans = await Promise.all([1, 2, 3].map((page) => createScan(pdf, page, 1200)))
  const scanned = await createTestPdf([[], [], []], { edit: (page, index) => drawScan(page, scans[index]!) })
  expect((await indexBytes(scanned, engine)).manifest.warnings).toEqual([
    expect.stringMatching(/little of page 2\. .*another script/),
  ])
})

test('a scanned document in which OCR finds no words has a warning', async () => {
  expect((await askDocument(await createScan(await createTestPdf([[]]), 1, 600))).warnings).toEqual([
    expect.stringContaining('little of page 1.'),
  ])
})
