import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { gunzipSync } from 'node:zlib'
import { PinpageError } from '../../core/errors.ts'
import type { GreyImage } from './grey-image.ts'

export type ReadWord = { text: string; left: number; right: number; confidence: number }
export type LineReader = { read(line: GreyImage): ReadWord[] }
export type LoadReader = () => Promise<LineReader>

type Api = {
  Init(directory: null, languages: string, engine: number): number
  SetVariable(name: string, value: string): void
  SetImageFile(orientation: number, angle: number): number
  Recognize(monitor: null): number
  GetTSVText(): string
}
type Core = { FS: { writeFile(path: string, data: Uint8Array): void }; TessBaseAPI: new () => Api }

const require = createRequire(import.meta.url)
const BUILDS = ['relaxedsimd-lstm', 'simd-lstm', 'lstm'].map((build) => `tesseract.js-core/tesseract-core-${build}`)
const LSTM_ENGINE = 1
const RAW_LINE = '13'
const WORD_LEVEL = '5'

/** Tesseract's recogniser alone, given one horizontal line of dark text at a time. `files` has each language's data. */
export async function loadTesseract(files: Record<string, string>): Promise<LineReader> {
  const core = await loadCore()
  for (const [language, file] of Object.entries(files)) {
    core.FS.writeFile(`${language}.traineddata`, gunzipSync(await readFile(file)))
  }
  const languages = Object.keys(files).join('+')
  const api = new core.TessBaseAPI()
  if (api.Init(null, languages, LSTM_ENGINE) !== 0) {
    throw new PinpageError('invalid_setting', `The OCR data for ${languages} is damaged. Install it again.`)
  }
  const variables = { tessedit_pageseg_mode: RAW_LINE, tessedit_do_invert: '0', user_defined_dpi: '300' }
  for (const [name, value] of Object.entries(variables)) api.SetVariable(name, value)

  return {
    read({ data, width, height }) {
      core.FS.writeFile('/input', Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), data]))
      if (api.SetImageFile(1, 0) === 1)
        throw new Error(`Tesseract rejected a line image of ${width} x ${height} pixels.`)
      api.Recognize(null)
      const rows = api
        .GetTSVText()
        .split('\n')
        .map((row) => row.split('\t'))
      return rows
        .filter((cells) => cells[0] === WORD_LEVEL && cells[11]?.trim())
        .map((cells) => ({
          text: cells[11]!.trim(),
          left: Number(cells[6]),
          right: Number(cells[6]) + Number(cells[8]),
          confidence: Math.round(Number(cells[10])) / 100,
        }))
    },
  }
}

/** The fastest build that this version of Node can run. */
async function loadCore(): Promise<Core> {
  for (const build of BUILDS) {
    const wasmBinary = await readFile(require.resolve(`${build}.wasm`))
    if (WebAssembly.validate(wasmBinary)) return require(build)({ wasmBinary, print() {}, printErr() {} })
  }
  throw new Error('This version of Node runs no build of Tesseract.')
}
