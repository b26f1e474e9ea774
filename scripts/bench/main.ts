import { join } from 'node:path'
import { Argument, Command, Option } from 'commander'
import { kebabCase } from 'es-toolkit'
import { PAGES_PER_PART } from '../../packages/core/indexing/page-parts.ts'
import { compareWithCamelot } from './against-camelot.ts'
import { compareWithPeer, readQuestionSubset } from './against-peer.ts'
import { compareWithPyTorch } from './against-pytorch.ts'
import { compareWithTesseract } from './against-tesseract.ts'
import { benchmarkByLength } from './by-length.ts'
import { benchmarkCollections } from './collections.ts'
import { benchmarkExtraction } from './extraction.ts'
import { STORE_KINDS, type StoreKind } from './store-location.ts'

type Options = {
  corpus?: string
  peer?: string
  tablePeer?: string
  python: string
  long?: string
  pages: string
  scannedPages: string
  documents: string
  documentPages: string
  store: StoreKind
  sweep: boolean
}

const CONTRACTS = 12
const SCANS = 4
const OCR_PAGES = 30

const BENCHMARKS: Record<string, (options: Options) => Promise<void>> = {
  lengths: ({ pages }) => benchmarkByLength(parseCounts(pages), { mode: 'fast', scanned: false }),
  'scanned-lengths': ({ scannedPages }) =>
    benchmarkByLength(parseCounts(scannedPages), { mode: 'auto', scanned: true }),
  collections: ({ documents, documentPages, store, sweep }) =>
    benchmarkCollections(parseCounts(documents), {
      fillerPageCount: Number(documentPages),
      storeKind: store,
      includesSweep: sweep,
    }),
  async contracts() {
    const questions = await readQuestionSubset(join(requireOption('corpus'), 'dev/contracts.jsonl'), CONTRACTS)
    await compareWithPeer('Contracts', questions, getPeerCommand('retrieve'), { mode: 'fast' })
    await compareWithPeer('One contract', questions.slice(0, 1), getPeerCommand('retrieve'), {
      mode: 'fast',
      repeatWarm: true,
    })
  },
  async long() {
    const question = { id: 1, files: [requireOption('long')], question: 'Which licence applies?' }
    await compareWithPeer('A long document', [question], getPeerCommand('retrieve'), { mode: 'fast' })
  },
  async scans() {
    const questions = await readQuestionSubset(join(requireOption('corpus'), 'dev/scans.jsonl'), SCANS)
    await compareWithPeer('Scans', questions, getPeerCommand('look'), { mode: 'auto' })
  },
  tables: ({ python }) =>
    compareWithCamelot(join(requireOption('corpus'), 'dev/grids.jsonl'), [python, requireOption('tablePeer')]),
  extraction: () => benchmarkExtraction(join(requireOption('corpus'), 'dev/records.jsonl'), 'auto'),
  'fast-extraction': () => benchmarkExtraction(join(requireOption('corpus'), 'dev/records.jsonl'), 'fast'),
  ocr: () => compareWithTesseract(OCR_PAGES),
  pix2struct: ({ python }) => compareWithPyTorch(python),
}

const command: Command = new Command('npm run bench --')
  .description('Times pinpage, and its peers if any. Each ratio is the peer value divided by that of pinpage.')
  .addArgument(new Argument('[benchmarks...]', 'all of them unless named').choices(Object.keys(BENCHMARKS)))
  .option('--pages <counts>', 'the lengths of the born-digital documents', '1,20,200,2000')
  .option('--scanned-pages <counts>', 'the lengths of the scans, which take seconds a page', '1,20')
  .option('--documents <counts>', 'the sizes of the collections', '30,3000')
  .option('--document-pages <count>', `the length of each document after the first 30, up to ${PAGES_PER_PART}`, '1')
  .addOption(new Option('--store <kind>', 'where the collections are stored').choices(STORE_KINDS).default('directory'))
  .option('--no-sweep', "omit each collection's sweep, which rewrites its whole index")
  .option('--corpus <directory>', 'the corpus directory, which contains dev/')
  .option('--long <file>', 'a PDF of hundreds of pages, by its full path')
  .option('--python <program>', 'with PyTorch and Transformers', 'python3')
  .option('--peer <script>', "takes a method and a questions file, and prints batch's askMs and indexMs for each")
  .option('--table-peer <script>', "takes one of Camelot's methods and a labels file, and extracts each file's tables")
  .parse()
const options = command.opts<Options>()

function requireOption(name: 'corpus' | 'peer' | 'tablePeer' | 'long'): string {
  return options[name] ?? command.error(`This benchmark needs --${kebabCase(name)}.`)
}

function getPeerCommand(method: string): string[] {
  return [options.python, requireOption('peer'), method]
}

function parseCounts(list: string): number[] {
  return list.split(',').map(Number)
}

for (const name of command.args.length > 0 ? command.args : Object.keys(BENCHMARKS)) await BENCHMARKS[name]!(options)
