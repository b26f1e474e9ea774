"""The T5 reader: t5.py WEIGHTS, the directory that small-t5.ts prints."""

import sys
from pathlib import Path

import torch
from common import load_model, load_tokenizer, round_values, sample_values, write_fixture
from safetensors.torch import load_file
from transformers import T5ForConditionalGeneration

INSTRUCTION = 'Please answer a question about this document. If the question is unanswerable, say "unanswerable".'
MAX_QUESTION_TOKENS = 96
MAX_TOKENS = 640
MAX_ANSWER_TOKENS = 48
END_ID = 1
UNKNOWN_ID = 2
MASKED_LOGIT = -1e4
CLAUSE = "The supplier shall deliver the goods within thirty (30) days. "
CASES = [
    ("Which law governs the agreement?", "This Agreement is governed by the laws of the State of Delaware."),
    ("On what date was the payment made?", "Zoë's café in São Paulo paid €1.250,50 to \u200b 東京商事 Trading on 03/04/2019."),
    # The last words exceed MAX_TOKENS. The length covers every relative-position bucket.
    ("Who signed the lease?", CLAUSE * 12 + "The lease was signed by Marta Oyelaran. " + CLAUSE * 35 + "x-" * 40 + " end"),
]


def compute_answer(model: torch.nn.Module, heads: dict[str, torch.Tensor], question: str, text: str) -> dict:
    instruction, question_ids = (tokenizer.encode(part, add_special_tokens=False) for part in (INSTRUCTION, question))
    suffix = instruction + question_ids[:MAX_QUESTION_TOKENS] + [END_ID]
    words, ids, first_indices, last_indices = text.split(), [], [], []
    for word in words:
        word_ids = tokenizer.encode(word, add_special_tokens=False) or [UNKNOWN_ID]
        if len(ids) + len(word_ids) + len(suffix) > MAX_TOKENS:
            break
        first_indices.append(len(ids))
        ids += word_ids
        last_indices.append(len(ids) - 1)
    ids += suffix
    options = {"begin_suppress_tokens": UNANSWERABLE_IDS, "output_scores": True, "output_logits": True, "output_hidden_states": True, "return_dict_in_generate": True}
    output = model.generate(torch.tensor([ids]), max_new_tokens=MAX_ANSWER_TOKENS, do_sample=False, **options)
    states = output.encoder_hidden_states[-1][0]
    pointer = states @ heads["pointer.weight"].T
    dropped = [MASKED_LOGIT] * (len(words) - len(first_indices))
    log_probabilities = [logits.log_softmax(-1).max().item() for logits in output.scores]
    first = output.logits[0][0].softmax(0)
    return {
        "question": question,
        "context": " ".join(words),
        "states": sample_values(states),
        "starts": round_values(pointer[first_indices, 0]) + dropped,
        "ends": round_values(pointer[last_indices, 1]) + dropped,
        "none": pointer[-1].sum().item(),
        "unanswerable": first[UNANSWERABLE_IDS].sum().item(),
        "yes": (first[YES_IDS].sum() / first[YES_IDS + NO_IDS].sum()).item(),
        "text": tokenizer.decode([id for id in output.sequences[0].tolist() if id > UNKNOWN_ID]),
        "logProbability": sum(log_probabilities),
        "minLogProbability": min(log_probabilities),
    }


directory = Path(sys.argv[1]) / "flan-t5-large"
model, tokenizer = load_model(T5ForConditionalGeneration, directory), load_tokenizer(directory)
UNANSWERABLE_IDS, YES_IDS, NO_IDS = (
    [tokenizer.encode(spelling)[0] for spelling in (word, word.capitalize())] for word in ("unanswerable", "yes", "no")
)
adapter = {name: tensor.float() for name, tensor in load_file(directory / "adapter.safetensors").items()}
plain = compute_answer(model, {name: torch.zeros_like(tensor) for name, tensor in adapter.items()}, *CASES[0])
for layer in (name.removesuffix(".up") for name in adapter if name.endswith(".up")):
    model.get_submodule(layer).weight += adapter[f"{layer}.up"] @ adapter[f"{layer}.down"]
write_fixture("t5", {"plain": plain, "adapted": [compute_answer(model, adapter, *case) for case in CASES]})
