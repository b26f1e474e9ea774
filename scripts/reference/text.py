"""The three text models: text.py WEIGHTS, a directory laid out as for PINPAGE_WEIGHTS."""

import sys
from pathlib import Path

import torch
from common import ROOT, load_model, load_tokenizer, round_values, sample_values, write_fixture
from safetensors.torch import load_file
from transformers import AutoModel, AutoModelForQuestionAnswering, AutoModelForSequenceClassification

QUESTION = "Which law governs the agreement?"
TEXTS = [
    "This Agreement is governed by the laws of the State of Delaware, without regard to its rules on conflicts.",
    "Invoice no. 2291-B Date: 4 May 2021 Net $2,675.00 VAT 20% $535.00 Gross total $3,210.00",
    "Zoë's café in São Paulo paid €1.250,50 — “in full” — to 東京商事 on 03/04/2019.",
    "The supplier shall deliver the goods within thirty (30) days. " * 12 + "Disputes are settled under Swiss law.",
]


def embed_texts(directory: Path) -> list[dict]:
    model, tokenizer = load_model(AutoModel, directory), load_tokenizer(directory)
    means = [model(**tokenizer(text, return_tensors="pt")).last_hidden_state.mean(1) for text in TEXTS]
    return [sample_values(torch.nn.functional.normalize(mean)) for mean in means]


def rerank_texts(directory: Path) -> list[float]:
    model, tokenizer = load_model(AutoModelForSequenceClassification, directory), load_tokenizer(directory)
    return round_values([model(**tokenizer(QUESTION, text, return_tensors="pt")).logits.item() for text in TEXTS])


def read_texts(directory: Path) -> list[dict]:
    model, tokenizer = load_model(AutoModelForQuestionAnswering, directory), load_tokenizer(directory)
    adapter = load_file(ROOT / "packages/heads/weights/reader-adapter.safetensors")
    for layer in {name.rsplit(".", 1)[0] for name in adapter}:
        model.get_submodule(layer).weight += adapter[f"{layer}.up"].float() @ adapter[f"{layer}.down"].float()
    readings = []
    for text in TEXTS:
        tokens = tokenizer(QUESTION, text, return_tensors="pt", return_offsets_mapping=True)
        output = model(tokens.input_ids, output_hidden_states=True)
        starts, ends = output.start_logits[0], output.end_logits[0]
        rows_by_word = [[] for _ in text.split(" ")]
        for row, (_, end) in enumerate(tokens.offset_mapping[0].tolist()):
            if tokens.sequence_ids()[row] == 1:
                rows_by_word[text[:end].count(" ")].append(row)
        readings.append({
            "starts": round_values([starts[rows].max() for rows in rows_by_word]),
            "ends": round_values([ends[rows].max() for rows in rows_by_word]),
            "none": round_values(starts[0] + ends[0])[0],
            "hidden": sample_values(output.hidden_states[-1]),
        })
    return readings


weights = Path(sys.argv[1])
write_fixture("text", {
    "question": QUESTION,
    "texts": TEXTS,
    "vectors": embed_texts(weights / "all-MiniLM-L6-v2"),
    "relevance": rerank_texts(weights / "ms-marco-MiniLM-L6-v2"),
    "readings": read_texts(weights / "tinyroberta-squad2"),
})
