// The conventions shared by the code that exports a head's ONNX file and the code that runs it.

export const HEAD_FILES = [
  'ranking-text.onnx',
  'ranking-sight.onnx',
  'fusion-text.onnx',
  'fusion-sight.onnx',
  'published.onnx',
  'kind.onnx',
  'calculation.onnx',
] as const
export type HeadFile = (typeof HEAD_FILES)[number]

const FEATURE_INPUT_PREFIX = 'features:'

/** The feature input's name encodes its column names, so any runtime exposes them without parsing the file. */
export function encodeFeatureInputName(names: readonly string[]): string {
  return FEATURE_INPUT_PREFIX + JSON.stringify(names)
}

export function decodeFeatureInputName(input: string): string[] | undefined {
  return input.startsWith(FEATURE_INPUT_PREFIX) ? JSON.parse(input.slice(FEATURE_INPUT_PREFIX.length)) : undefined
}
