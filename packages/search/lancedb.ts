// The build bundles this module by itself, so that the package depends only on LanceDB's native binaries.

export type { Connection, Table } from '@lancedb/lancedb'
export { connect, Index, MatchQuery, Operator, Session } from '@lancedb/lancedb'
export {
  Field,
  FixedSizeList,
  Float16,
  makeData,
  RecordBatch,
  Schema,
  Struct,
  Table as ArrowTable,
  Utf8,
  vectorFromArray,
} from 'apache-arrow'
