export type SourceFile = { size: number; sha256: string }

export type CatalogEntry = {
  role: string
  repository: string
  revision: string
  licence: string
  /** Increment on any change to the model's graphs or inputs, so that old builds and features aren't reused. */
  graphVersion: number
  /** The file name of a shipped low-rank adapter, which the build merges into the weights. */
  adapter?: string
  /** A file with no pin is downloaded at `revision` without a checksum check. */
  files: Record<'config.json' | 'tokenizer.json' | 'model.safetensors', SourceFile | undefined>
}

const pinFile = (size: number, sha256: string): SourceFile => ({ size, sha256 })

export const MODEL_NAMES = [
  'minilm',
  'reranker',
  'reader',
  't5',
  'smolvlm',
  'siglip',
  'pix2struct',
  'multilingual',
  'multirank',
] as const
export type ModelName = (typeof MODEL_NAMES)[number]

export const CATALOG: Record<ModelName, CatalogEntry> = {
  minilm: {
    role: 'question and passage vectors',
    repository: 'sentence-transformers/all-MiniLM-L6-v2',
    revision: '1110a243fdf4706b3f48f1d95db1a4f5529b4d41',
    licence: 'Apache-2.0',
    graphVersion: 2,
    files: {
      'config.json': pinFile(612, '953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41'),
      'tokenizer.json': pinFile(466_247, 'be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037'),
      'model.safetensors': pinFile(90_868_376, '53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db'),
    },
  },
  reranker: {
    role: 'passage reranker',
    repository: 'cross-encoder/ms-marco-MiniLM-L6-v2',
    revision: '233902d25c440f23af6f7d6e94d2946bac0bee0a',
    licence: 'Apache-2.0',
    graphVersion: 2,
    files: {
      'config.json': pinFile(794, '380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc'),
      'tokenizer.json': pinFile(711_396, 'd241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66'),
      'model.safetensors': pinFile(90_870_598, '821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae'),
    },
  },
  reader: {
    role: 'text reader',
    repository: 'deepset/tinyroberta-squad2',
    revision: '12b287c9df677e28b07f0a023850dba68c997dbf',
    licence: 'CC BY 4.0',
    graphVersion: 2,
    adapter: 'reader-adapter.safetensors',
    files: {
      'config.json': pinFile(835, '7ce4cd7a367750fda5a31ac623632463a07f853fc65b1079c27ff4e8bb52ad67'),
      'tokenizer.json': pinFile(1_355_881, '33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd'),
      'model.safetensors': pinFile(326_133_904, '39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80'),
    },
  },
  t5: {
    role: 'generative text reader',
    repository: 'google/flan-t5-large',
    revision: '0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a',
    licence: 'Apache-2.0',
    graphVersion: 2,
    adapter: 't5-adapter.safetensors',
    files: {
      'config.json': pinFile(662, 'bfa5beeb5a4630a97f043f071b9b5d858c842604cff5db874680f33b56090c8c'),
      'tokenizer.json': pinFile(2_424_064, 'fe2ebbbbde2985be723e0ce18217853e4020c5e9d35bd07be2c27ab9d3ead57a'),
      'model.safetensors': pinFile(3_132_668_804, 'a9dd06ce490f139af36e9eb77dd3758b4fd07a08a73d5a1abe5ff2591e2d388e'),
    },
  },
  smolvlm: {
    role: 'page reader',
    repository: 'HuggingFaceTB/SmolVLM-500M-Instruct',
    revision: '753c1752602b5e739af7a7fa6947a635051897a3',
    licence: 'Apache-2.0',
    graphVersion: 2,
    files: {
      'config.json': pinFile(7_339, 'daacbbca6af3c34e50466c72aed2df4553a08084f6a0551d4ae420a241cb66c6'),
      'tokenizer.json': pinFile(3_548_256, '5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a'),
      'model.safetensors': pinFile(1_015_025_832, 'd05b567eeaf534e83d375551f068ed57b5f52d37c657197f644af5ef9db091a2'),
    },
  },
  siglip: {
    role: 'page vectors',
    repository: 'google/siglip-so400m-patch14-384',
    revision: '9fdffc58afc957d1a03a25b10dba0329ab15c2a3',
    licence: 'Apache-2.0',
    graphVersion: 1,
    files: {
      'config.json': pinFile(576, 'adc04928d8fd19a61822584fe0cf2e813e5ebac17f3e49fb1ea096860ae6457b'),
      'tokenizer.json': pinFile(2_399_357, 'c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920'),
      'model.safetensors': pinFile(3_511_950_624, 'ea2abad2b7f8a9c1aa5e49a244d5d57ffa71c56f720c94bc5d240ef4d6e1d94a'),
    },
  },
  pix2struct: {
    role: "the paper's page reader",
    repository: 'google/pix2struct-docvqa-base',
    revision: '63f6b3de436e39f75c7a486881a9c2c14a7f4e89',
    licence: 'Apache-2.0',
    graphVersion: 1,
    files: { 'config.json': undefined, 'tokenizer.json': undefined, 'model.safetensors': undefined },
  },
  multilingual: {
    role: 'vectors for other languages',
    repository: 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2',
    revision: 'e8f8c211226b894fcb81acc59f3b34ba3efd5f42',
    licence: 'Apache-2.0',
    graphVersion: 1,
    files: {
      'config.json': pinFile(645, '6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e'),
      'tokenizer.json': pinFile(9_081_518, '2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8'),
      'model.safetensors': pinFile(470_641_600, 'eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b'),
    },
  },
  multirank: {
    role: 'reranker for other languages',
    repository: 'cross-encoder/mmarco-mMiniLMv2-L12-H384-v1',
    revision: '1427fd652930e4ba29e8149678df786c240d8825',
    licence: 'Apache-2.0',
    graphVersion: 1,
    files: {
      'config.json': pinFile(891, 'cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77'),
      'tokenizer.json': pinFile(17_082_660, '62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626'),
      'model.safetensors': pinFile(470_592_698, '5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4'),
    },
  },
}

/** Returns the name of a model's subdirectory in the `weights` directory. */
export function getDirectoryName(name: ModelName): string {
  return CATALOG[name].repository.split('/')[1]!
}
