import { WORKER_ENTRY_PATTERNS } from '../../scripts/bundle-modules.ts'

/** A bundle's contents besides its code. Paths are relative to the repository's root, and are preserved in the bundle. */
export type Contents = {
  /** Matches the modules under packages/ that are started as threads or processes. */
  scripts?: RegExp
  /** Files that the code opens by path at run time. */
  files?: [directory: string, pattern: RegExp][]
  heads?: true
  webPage?: true
  sharp?: true
  /** LanceDB's binary, which nearly fills Lambda's 250 MB. */
  lanceDb?: true
}

const FONTS: [string, RegExp] = [
  'node_modules/@expo-google-fonts/arimo',
  /(^package\.json|_(400Regular|700Bold)\.ttf)$/,
]

const ENCODERS: Contents = {
  scripts: WORKER_ENTRY_PATTERNS.models,
  files: [
    ['node_modules/onnxruntime-node', /^(package\.json|dist\/.*\.js|bin\/[^/]+\/linux\/x64\/.*)$/],
    ['node_modules/onnxruntime-common', /^(package\.json|dist\/cjs\/.*\.js(on)?)$/],
    ['packages/heads/weights', /^(scorer-.*\.onnx|.*-adapter\.safetensors)$/],
    FONTS,
  ],
  sharp: true,
}

export const BUNDLES = {
  api: { heads: true, webPage: true },
  workerd: { heads: true, webPage: true },
  search: { lanceDb: true },
  inbox: {},
  slack: {},
  mail: {},
  worker: {
    scripts: WORKER_ENTRY_PATTERNS.documents,
    files: [
      ['node_modules/@embedpdf/pdfium', /^(package\.json|dist\/pdfium\.wasm)$/],
      ['node_modules/tesseract.js-core', /(^package\.json|-lstm\.(js|wasm))$/],
      ['node_modules/@tesseract.js-data', /(package\.json|_best_int\/.*\.gz)$/],
      FONTS,
    ],
    heads: true,
    sharp: true,
  },
  encoders: ENCODERS,
  endpoint: ENCODERS,
} satisfies Record<string, Contents>

export type BundleName = keyof typeof BUNDLES
