"""Fits the page scorer of Kang et al. over the T5 encoder's stored states, and prints how it compares on held-out documents."""

import argparse
import gzip
import json
import random
from itertools import batched, groupby
from pathlib import Path
from statistics import mean

import torch
import torch.nn.functional as F
from stored_states import FOLD_COUNT, attach_states
from torch import Tensor, nn

WIDTH = 1024
HEAD_COUNT = 8
BATCH_SIZE = 16
EPOCHS = 8


class Scorer(nn.Module):
    """One transformer layer, of which only one token's output is computed, then three linear layers."""

    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.output = (nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(4))
        self.feed_forward = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Dropout(0.1), nn.Linear(WIDTH, WIDTH))
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))
        self.head = nn.Sequential(nn.LeakyReLU(), nn.Dropout(0.2), nn.Linear(WIDTH, 256), nn.Linear(256, 64), nn.Linear(64, 1))

    def forward(self, requests: list[dict]) -> Tensor:
        # T5's states are small, so they are normalised. Its prompt ends in the question, so the last token is the query.
        states = [F.layer_norm(request["states"], [WIDTH]) for request in requests]
        last = torch.stack([rows[-1] for rows in states])
        keys, values = (layer.weight.view(HEAD_COUNT, -1, WIDTH) for layer in (self.key, self.value))
        queries = torch.einsum("bhd,hdw->bhw", self.query(last).unflatten(1, (HEAD_COUNT, -1)), keys) / keys.shape[1] ** 0.5
        pooled = torch.stack([(query @ rows.T).softmax(1) @ rows for query, rows in zip(queries, states)])
        hidden = self.norms[0](last + self.output(torch.einsum("bhw,hdw->bhd", pooled, values).flatten(1)))
        return self.head(self.norms[1](hidden + self.feed_forward(hidden)))[:, 0]


def fit_scorer(examples: list[dict]) -> Scorer:
    """The paper's loss: the squared error to a target from 0.8 to 1 if the window has the answer, else from 0 to 0.2."""
    scorer = Scorer()
    optimiser = torch.optim.Adam(scorer.parameters(), betas=(0.9, 0.98), fused=True)
    for epoch in range(EPOCHS):
        optimiser.param_groups[0]["lr"] = 1e-4 * 0.8**epoch
        for batch in batched(random.sample(examples, len(examples)), BATCH_SIZE):
            targets = torch.tensor([0.8 * example["has_answer"] + 0.2 * random.random() for example in batch])
            F.mse_loss(scorer(batch), targets).backward()
            optimiser.step()
            optimiser.zero_grad()
    return scorer.eval()


def compute_auc(examples: list[dict], name: str) -> float:
    positives, negatives = (torch.tensor([example[name] for example in examples if example["has_answer"] == label]) for label in (True, False))
    return (positives[:, None] > negatives).float().mean().item()


def parse_json_lines(content: bytes) -> list[dict]:
    return [json.loads(line) for line in content.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory of t5-state-examples.jsonl, t5-page-probes.jsonl and t5-states")
    parser.add_argument("outputs", type=Path, help="the t5-outputs.jsonl.gz that fit_decoder.py wrote for those examples")
    options = parser.parse_args()

    random.seed(0)
    torch.manual_seed(0)
    requests, probes = (attach_states(parse_json_lines((options.data / f"t5-{name}.jsonl").read_bytes()), options.data, WIDTH) for name in ("state-examples", "page-probes"))
    examples = [request | {"has_answer": request["kind"] != "none"} for request in requests if "kind" in request]
    for fold in range(FOLD_COUNT):
        scorer = fit_scorer([example for example in examples if example["fold"] != fold])
        for request in examples + probes:
            if request["fold"] == fold:
                request["scorer"] = scorer([request]).item()

    outputs = {output["key"]: output["value"] for output in parse_json_lines(gzip.decompress(options.outputs.read_bytes()))}
    for example in examples:
        example["decoder"] = 1 - outputs[example["key"]]["unanswerable"]
        example["both"] = example["scorer"] + example["decoder"]
    for name in ("scorer", "decoder", "both"):
        print(f"{name}: AUC {compute_auc(examples, name):.3f} for whether a window has the answer, on {len(examples)}")

    questions = [list(pages) for _, pages in groupby(probes, lambda probe: probe["id"])]
    for name, get_score in {"retrieval": lambda _: 0, "scorer": lambda probe: probe["scorer"], "oracle": lambda probe: probe["isCorrect"]}.items():
        print(f"{name}: the right page for {mean(max(pages, key=get_score)['isCorrect'] for pages in questions):.1%} of {len(questions)}")


if __name__ == "__main__":
    main()
