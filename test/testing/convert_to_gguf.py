"""Converts a SmolLM2 checkpoint to GGUF in Q8_0. conda-forge's llama.cpp has no converter.

Usage: convert_to_gguf.py CHECKPOINT_DIRECTORY OUTPUT_FILE
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np

directory, output_path = map(Path, sys.argv[1:])
config = json.loads((directory / "config.json").read_text())
tokenizer = json.loads((directory / "tokenizer.json").read_text())
head_counts = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

writer = gguf.GGUFWriter(output_path, "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_head_count(head_counts["q_proj"])
writer.add_head_count_kv(head_counts["k_proj"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
control_tokens = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in control_tokens else gguf.TokenType.NORMAL for token in tokens])
gguf.SpecialVocab(directory, load_merges=True).add_to_gguf(writer)

name_map = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
with gguf.utility.SafetensorsLocal(directory / "model.safetensors") as tensors:
    for name, tensor in tensors.items():
        values = gguf.dequantize(tensor.mmap_bytes(), gguf.GGMLQuantizationType.BF16).reshape(tensor.shape)
        # llama.cpp rotates adjacent pairs of a head's dimensions, and Transformers rotates its two halves.
        if head_count := head_counts.get(name.split(".")[-2]):
            values = values.reshape(head_count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        data_type = gguf.GGMLQuantizationType.Q8_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        data = gguf.quantize(np.asarray(values), data_type)
        writer.add_tensor(name_map.get_name(name, try_suffixes=[".weight"]), data, raw_dtype=data_type)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
