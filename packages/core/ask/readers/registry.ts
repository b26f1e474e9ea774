import { calculationReader } from './calculations/reader.ts'
import { checkboxReader } from './checkboxes/reader.ts'
import { clauseReader } from './clauses/reader.ts'
import { comparisonReader } from './comparisons/reader.ts'
import { fieldReader } from './fields/reader.ts'
import { generativeReaders } from './generative/reader.ts'
import { digitalImageReader, imageCropReader, scanImageReader } from './image/reader.ts'
import { enumerationReader } from './lists/enumeration-reader.ts'
import { listReader } from './lists/reader.ts'
import { passageReader } from './passages/reader.ts'
import type { Reader } from './reader.ts'
import { sectionReader } from './sections/reader.ts'

/** Every reader, for inference and training. Within a stage, this order breaks ties between proposals. */
export const READERS: readonly Reader[] = [
  clauseReader,
  passageReader,
  fieldReader,
  comparisonReader,
  checkboxReader,
  calculationReader,
  listReader,
  enumerationReader,
  sectionReader,
  ...generativeReaders,
  scanImageReader,
  imageCropReader,
  digitalImageReader,
]
