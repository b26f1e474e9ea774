"""The vision models on the tests' page: vision.py NAME WEIGHTS writes NAME.json for each model in that directory."""

import sys
from pathlib import Path

import torch
import transformers
from common import FIXTURES, FONT, load_model, load_tokenizer, round_values, sample_values, write_fixture
from PIL import Image

QUESTION = "What is the total due?"
PAGE = Image.open(FIXTURES / "page.png")


def generate_answer(model: torch.nn.Module, tokenizer: object, end: int, **inputs: torch.Tensor) -> dict:
    options = {"max_new_tokens": 32, "do_sample": False, "output_logits": True, "return_dict_in_generate": True}
    output = model.generate(**inputs, **options, eos_token_id=end)
    ids = output.sequences[0, -len(output.logits):].tolist()
    return {
        "ids": [id for id in ids if id != end],
        "logProbabilities": round_values([logits.log_softmax(-1).max() for logits in output.logits]),
        "firstLogits": sample_values(output.logits[0]),
        "text": tokenizer.decode(ids, skip_special_tokens=True),
    }


def run_smolvlm(directory: Path) -> dict:
    model = load_model(transformers.Idefics3ForConditionalGeneration, directory)
    # In float32, this release rounds each patch's position index down to its neighbour's. The model was trained without that.
    embeddings = model.model.vision_model.embeddings
    embeddings.position_embedding.register_forward_pre_hook(lambda _, ids: torch.arange(ids[0].shape[1])[None])
    images = transformers.Idefics3ImageProcessor(size={"longest_edge": 1024}, max_image_size={"longest_edge": 512})
    per_tile = embeddings.num_patches // model.config.scale_factor**2
    processor = transformers.Idefics3Processor(images, load_tokenizer(directory), image_seq_len=per_tile)
    prompt = f"<|im_start|>User:<image>{QUESTION}\nGive a very brief answer.<end_of_utterance>\nAssistant:"
    inputs = processor(text=prompt, images=[PAGE], return_tensors="pt")
    vectors = model.get_image_features(inputs.pixel_values, inputs.pixel_attention_mask)
    end = processor.tokenizer.convert_tokens_to_ids("<end_of_utterance>")
    generated = generate_answer(model, processor.tokenizer, end, input_ids=inputs.input_ids, image_hidden_states=vectors)
    return {"vectors": sample_values(vectors, 256), **generated}


def run_siglip(directory: Path) -> dict:
    model, tokenizer = load_model(transformers.SiglipModel, directory), load_tokenizer(directory)
    side = model.config.vision_config.image_size
    pixels = transformers.SiglipImageProcessor(size={"height": side, "width": side})(PAGE, return_tensors="pt")
    ids = tokenizer(QUESTION, add_special_tokens=False).input_ids
    padded = torch.tensor([ids + [tokenizer.convert_tokens_to_ids("</s>")] * (64 - len(ids))])
    return {"page": sample_values(model.get_image_features(**pixels)), "question": sample_values(model.get_text_features(padded))}


def run_pix2struct(directory: Path) -> dict:
    model = load_model(transformers.Pix2StructForConditionalGeneration, directory)
    processor = transformers.Pix2StructImageProcessor(is_vqa=True)
    inputs = processor(PAGE, header_text=QUESTION, font_path=str(FONT), return_tensors="pt")
    states = model.encoder(**inputs)
    generated = generate_answer(model, load_tokenizer(directory), 1, encoder_outputs=states, attention_mask=inputs.attention_mask)
    return {"states": sample_values(states.last_hidden_state[inputs.attention_mask > 0], 256), **generated}


MODELS = {"SmolVLM-500M-Instruct": run_smolvlm, "siglip-so400m-patch14-384": run_siglip, "pix2struct-docvqa-base": run_pix2struct}
name, weights = sys.argv[1], Path(sys.argv[2])
outputs = {run.__name__.removeprefix("run_"): run(weights / directory) for directory, run in MODELS.items() if (weights / directory).exists()}
write_fixture(name, {"question": QUESTION, **outputs})
