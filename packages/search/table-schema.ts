import { VECTOR_SCALE } from '../core/indexing/search-index.ts'
import type { IndexRow } from '../core/ports/collection-index.ts'
import { TEXT_VECTOR_WIDTH } from '../core/ports/encoders.ts'
import {
  ArrowTable,
  Field,
  FixedSizeList,
  Float16,
  makeData,
  RecordBatch,
  Schema,
  Struct,
  Utf8,
  vectorFromArray,
} from './lancedb.ts'

/** The column of each text field of `IndexRow`. LanceDB's SQL folds unquoted names to lower case. */
export const COLUMNS = {
  document: 'document',
  fingerprint: 'fingerprint',
  documentTerms: 'document_terms',
  passageTerms: 'passage_terms',
} as const

const VECTOR_TYPE = new FixedSizeList(TEXT_VECTOR_WIDTH, new Field('item', new Float16(), true))

// The bits of each 8-bit component from -128, since a lookup is faster than a conversion.
const FLOAT16_BITS = new Uint16Array(
  Float16Array.from({ length: 256 }, (_, index) => (index - 128) / VECTOR_SCALE).buffer,
)

export const TABLE_SCHEMA = new Schema([
  ...Object.values(COLUMNS).map((name) => new Field(name, new Utf8(), true)),
  new Field('vector', VECTOR_TYPE, true),
])

/** Builds the columns directly, since LanceDB's conversion of row objects takes half a millisecond for each vector. */
export function toArrowTable(rows: readonly IndexRow[]): ArrowTable {
  const { length } = rows
  const components = new Uint16Array(length * TEXT_VECTOR_WIDTH)
  const nullBitmap = new Uint8Array(Math.ceil(length / 8))
  for (const [index, row] of rows.entries()) {
    if (!('vector' in row)) continue
    nullBitmap[index >> 3]! |= 1 << (index % 8)
    for (let component = 0; component < TEXT_VECTOR_WIDTH; component++) {
      components[index * TEXT_VECTOR_WIDTH + component] = FLOAT16_BITS[row.vector[component]! + 128]!
    }
  }
  const child = makeData({ type: new Float16(), length: components.length, data: components })
  const textColumns = Object.keys(COLUMNS).map((field) => {
    const values = rows.map((row) => (row as Record<string, unknown>)[field] ?? null)
    return vectorFromArray(values, new Utf8()).data[0]!
  })
  const children = [...textColumns, makeData({ type: VECTOR_TYPE, length, nullBitmap, child })]
  const data = makeData({ type: new Struct(TABLE_SCHEMA.fields), length, children })
  return new ArrowTable(new RecordBatch(TABLE_SCHEMA, data))
}
