// The publishers' architectures at any size: a config, and the name and shape of every tensor that Transformers expects.

export type SeededModel = { config: object; shapes: Record<string, number[]> }
type Shapes = SeededModel['shapes']

const TILE_LABELS = [1, 2, 3, 4].flatMap((row) => [1, 2, 3, 4].map((column) => `<row_${row}_col_${column}>`))
const CONTROLS = [
  '<pad>',
  '</s>',
  '<|im_start|>',
  '<fake_token_around_image>',
  '<image>',
  '<global-img>',
  '<end_of_utterance>',
  ...TILE_LABELS,
]
/** Printable ASCII, then the space and the line feed in a byte-level tokenizer's encoding. */
const LETTERS = [...Array.from({ length: 94 }, (_, index) => String.fromCharCode(33 + index)), 'Ġ', 'Ċ']
const VOCABULARY = CONTROLS.length + LETTERS.length

const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true, use_regex: true }
const flags = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: true }

/** A token for each character. */
export const SEEDED_TOKENIZER = {
  version: '1.0',
  added_tokens: CONTROLS.map((content, id) => ({ id, content, ...flags })),
  normalizer: null,
  pre_tokenizer: byteLevel,
  post_processor: null,
  decoder: byteLevel,
  model: {
    type: 'BPE',
    vocab: Object.fromEntries([...CONTROLS, ...LETTERS].map((token, id) => [token, id])),
    merges: [],
  },
}

function prefixShapes(prefix: string, shapes: Shapes): Shapes {
  return Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [`${prefix}.${name}`, shape]))
}

function repeatShapes(prefix: string, count: number, shapes: Shapes): Shapes {
  return Object.assign({}, ...Array.from({ length: count }, (_, index) => prefixShapes(`${prefix}.${index}`, shapes)))
}

function getUnbiasedShapes(layers: Shapes): Shapes {
  return Object.fromEntries(Object.entries(layers).map(([name, shape]) => [`${name}.weight`, shape]))
}

function getBiasedShapes(layers: Shapes): Shapes {
  const biases = Object.entries(layers).map(([name, shape]) => [`${name}.bias`, shape.slice(0, 1)])
  return { ...getUnbiasedShapes(layers), ...Object.fromEntries(biases) }
}

type Tower = { hidden_size: number; intermediate_size: number; num_hidden_layers: number }

function getTowerShapes({ hidden_size: width, intermediate_size: inner, num_hidden_layers: layers }: Tower): Shapes {
  const square = [width, width]
  const attention = prefixShapes('self_attn', { q_proj: square, k_proj: square, v_proj: square, out_proj: square })
  const rest = { layer_norm1: [width], layer_norm2: [width], 'mlp.fc1': [inner, width], 'mlp.fc2': [width, inner] }
  return repeatShapes('encoder.layers', layers, getBiasedShapes({ ...attention, ...rest }))
}

function getImageTowerShapes(config: Tower & { image_size: number; patch_size: number }): Shapes {
  const { hidden_size: width, image_size: image, patch_size: patch } = config
  return {
    ...getTowerShapes(config),
    ...getBiasedShapes({ 'embeddings.patch_embedding': [width, 3, patch, patch], post_layernorm: [width] }),
    'embeddings.position_embedding.weight': [Math.floor(image / patch) ** 2, width],
  }
}

const SMALL_TOWER = { hidden_size: 32, intermediate_size: 48, num_hidden_layers: 2, num_attention_heads: 2 }

export function describeTinySmolVlm(): SeededModel {
  const vision = { ...SMALL_TOWER, image_size: 512, patch_size: 32 }
  const heads = { num_attention_heads: 6, num_key_value_heads: 2, head_dim: 16 }
  const text = {
    ...SMALL_TOWER,
    ...heads,
    hidden_size: 96,
    rms_norm_eps: 1e-5,
    rope_theta: 100_000,
    vocab_size: VOCABULARY,
  }
  const layer = getUnbiasedShapes({
    ...prefixShapes('self_attn', { q_proj: [96, 96], k_proj: [32, 96], v_proj: [32, 96], o_proj: [96, 96] }),
    ...prefixShapes('mlp', { gate_proj: [48, 96], up_proj: [48, 96], down_proj: [96, 48] }),
    input_layernorm: [96],
    post_attention_layernorm: [96],
  })
  return {
    config: {
      model_type: 'idefics3',
      image_token_id: CONTROLS.indexOf('<image>'),
      scale_factor: 4,
      vision_config: vision,
      text_config: { ...text, model_type: 'llama', pad_token_id: 0 },
    },
    shapes: {
      ...prefixShapes('model.vision_model', getImageTowerShapes(vision)),
      'model.connector.modality_projection.proj.weight': [96, 32 * 16],
      ...prefixShapes('model.text_model', {
        ...repeatShapes('layers', 2, layer),
        ...getUnbiasedShapes({ embed_tokens: [VOCABULARY, 96], norm: [96] }),
      }),
      'lm_head.weight': [VOCABULARY, 96],
    },
  }
}

/** Its vectors are as wide as the real ones. */
export function describeTinySiglip(): SeededModel {
  const width = 1152
  const vision = {
    ...SMALL_TOWER,
    hidden_size: width,
    num_hidden_layers: 1,
    num_attention_heads: 16,
    image_size: 60,
    patch_size: 14,
  }
  const head = {
    probe: [1, 1, width],
    'attention.in_proj_weight': [3 * width, width],
    'attention.in_proj_bias': [3 * width],
    ...getBiasedShapes({
      'attention.out_proj': [width, width],
      layernorm: [width],
      'mlp.fc1': [48, width],
      'mlp.fc2': [width, 48],
    }),
  }
  const text = {
    ...getTowerShapes(SMALL_TOWER),
    ...prefixShapes(
      'embeddings',
      getUnbiasedShapes({ token_embedding: [VOCABULARY, 32], position_embedding: [64, 32] }),
    ),
    ...getBiasedShapes({ final_layer_norm: [32], head: [width, 32] }),
  }
  return {
    config: {
      model_type: 'siglip',
      vision_config: vision,
      text_config: { ...SMALL_TOWER, vocab_size: VOCABULARY, projection_size: width },
    },
    shapes: {
      ...prefixShapes('vision_model', { ...getImageTowerShapes(vision), ...prefixShapes('head', head) }),
      ...prefixShapes('text_model', text),
      logit_scale: [1],
      logit_bias: [1],
    },
  }
}

export function describeTinyT5(): SeededModel {
  const width = 64
  const square = [width, width]
  const getAttentionShapes = (name: string): Shapes => ({
    ...prefixShapes(name, { q: square, k: square, v: square, o: square }),
    layer_norm: [width],
  })
  const feedForward = {
    ...prefixShapes('DenseReluDense', { wi_0: square, wi_1: square, wo: square }),
    layer_norm: [width],
  }
  const getStackShapes = (sublayers: Shapes[]): Shapes => ({
    ...Object.assign({}, ...sublayers.map((shapes, index) => prefixShapes(`block.0.layer.${index}`, shapes))),
    'block.0.layer.0.SelfAttention.relative_attention_bias': [32, 2],
    final_layer_norm: [width],
  })
  const selfAttention = getAttentionShapes('SelfAttention')
  return {
    config: { model_type: 't5', d_model: width, d_kv: 32, num_heads: 2, num_layers: 1, num_decoder_layers: 1 },
    shapes: getUnbiasedShapes({
      ...prefixShapes('encoder', getStackShapes([selfAttention, feedForward])),
      ...prefixShapes('decoder', getStackShapes([selfAttention, getAttentionShapes('EncDecAttention'), feedForward])),
      shared: [VOCABULARY, width],
      lm_head: [VOCABULARY, width],
      pointer: [2, width],
    }),
  }
}

export const PIX2STRUCT_SIZES = {
  tiny: { encoderLayers: 2, encoderHeads: 1, decoderLayers: 1, inner: 32, vocabulary: VOCABULARY },
  real: { encoderLayers: 12, encoderHeads: 12, decoderLayers: 12, inner: 2048, vocabulary: 50_244 },
}

/** At either size its states are as wide as the real ones, so that a page scorer fits on them. */
export function describePix2Struct(size: typeof PIX2STRUCT_SIZES.tiny): SeededModel {
  const { encoderLayers, encoderHeads, decoderLayers, inner, vocabulary } = size
  const width = 768
  const attention = (heads: number): Shapes =>
    prefixShapes('attention', {
      query: [heads * 64, width],
      key: [heads * 64, width],
      value: [heads * 64, width],
      output: [width, heads * 64],
    })
  const gated = { wi_0: [inner, width], wi_1: [inner, width], wo: [width, inner] }
  const encoderLayer = {
    ...attention(encoderHeads),
    ...prefixShapes('mlp', gated),
    pre_attention_layer_norm: [width],
    pre_mlp_layer_norm: [width],
  }
  const decoderLayer = {
    ...prefixShapes('self_attention', { ...attention(12), layer_norm: [width] }),
    ...prefixShapes('encoder_decoder_attention', { ...attention(12), layer_norm: [width] }),
    ...prefixShapes('mlp', { ...prefixShapes('DenseReluDense', gated), layer_norm: [width] }),
  }
  const encoder = {
    ...prefixShapes('embeddings', { row_embedder: [4096, width], column_embedder: [4096, width] }),
    ...repeatShapes('encoder.layer', encoderLayers, encoderLayer),
    layernorm: [width],
  }
  const decoder = {
    ...repeatShapes('layer', decoderLayers, decoderLayer),
    'layer.0.self_attention.attention.relative_attention_bias': [32, 12],
    embed_tokens: [vocabulary, width],
    final_layer_norm: [width],
    lm_head: [vocabulary, width],
  }
  return {
    config: {
      model_type: 'pix2struct',
      vision_config: { num_hidden_layers: encoderLayers, num_attention_heads: encoderHeads, d_ff: inner },
      text_config: { num_layers: decoderLayers, d_ff: inner, vocab_size: vocabulary },
    },
    shapes: {
      ...getUnbiasedShapes({ ...prefixShapes('encoder', encoder), ...prefixShapes('decoder', decoder) }),
      ...getBiasedShapes({ 'encoder.embeddings.patch_projection': [width, 768] }),
    },
  }
}
