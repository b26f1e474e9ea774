export type { Answer, Citation, Mode, Value } from '../core/answer.ts'
export { type Wording, wordAnswer } from '../core/answer-wording.ts'
export type { AskOptions } from '../core/ask/ask.ts'
export type { SearchOptions } from '../core/collections/search.ts'
export type { SearchResult } from '../core/collections/search-result.ts'
export { type ErrorCode, PinpageError } from '../core/errors.ts'
export type { ExtractOptions } from '../core/extract/extract.ts'
export type { Evidence, Extraction, SchemaInput } from '../core/extract/extraction.ts'
export { type Turn, trimHistory } from '../core/history.ts'
export type { Box } from '../core/page.ts'
export type { Progress } from '../core/progress.ts'
export type { Table, TableCell } from '../core/tables/table.ts'
export type { CollectionFile, PinpageCollection } from './open-collection.ts'
export {
  createPinpage,
  type Files,
  type IndexedFile,
  type OpenOptions,
  type Pinpage,
  type PinpageDocument,
} from './pinpage.ts'
export type { Settings } from './settings.ts'
export type { SkippedFile } from './skipped-files.ts'
